#include "tests/support/control_plane.h"

#include <fstream>
#include <sched.h>
#include <unistd.h>

#include <boost/tokenizer.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"

namespace rollscale::testing {
namespace {

std::string featureGates() {
  return std::string("--feature-gates=") + (hpaHasTolerance() ? "HPAConfigurableTolerance=true" : "");
}

}  // namespace

std::string findProgram(const std::string& name) {
  const std::string path = k8s::environment("KUBEBUILDER_ASSETS") + ":" + k8s::environment("PATH");
  for (const std::string& folder : boost::tokenizer(path, boost::char_separator<char>(":"))) {
    std::string candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

int kubernetesMinorVersion() {
  static const std::string kVersion = mustRun({findProgram("kube-apiserver"), "--version"});
  return std::stoi(kVersion.substr(kVersion.find('.') + 1));
}

bool hpaHasTolerance() {
  return kubernetesMinorVersion() >= 33;
}

bool enterPrivateNetwork() {
  const std::string user = fmt::format("0 {} 1", getuid());
  const std::string group = fmt::format("0 {} 1", getgid());
  if (unshare(CLONE_NEWNET) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user;
    std::ofstream("/proc/self/gid_map") << group;
  }
  mustRun({"ip", "link", "set", "lo", "up"});
  return true;
}

Arguments ownCrds() {
  return {sourcePath("manifests/crds"), sourcePath("manifests/rollout-crd")};
}

Arguments crdsBesideArgo() {
  Arguments crds{sourcePath("manifests/crds")};
  for (const auto& file : std::filesystem::directory_iterator(k8s::environment("ARGO_ROLLOUTS_CRDS"))) {
    if (file.path().string().ends_with("-crd.yaml")) crds.push_back(file.path());
  }
  return crds;
}

ControlPlane::ControlPlane(const Arguments& crds)
    : certificate_(makeCertificate(folder_, "server", "DNS:localhost,IP:127.0.0.1")),
      kubeconfig_(kubeconfigFor("{token: admin}")),
      config_(k8s::loadConfig(kubeconfig_, {})) {
  folder_.write("tokens.csv", "admin,admin,1,system:masters\n");
  folder_.write("clients.crt",
                k8s::readFile(makeCertificate(folder_, "first", "DNS:first", "system:masters").file) +
                    k8s::readFile(makeCertificate(folder_, "second", "DNS:second", "system:masters").file));
  admin_ = std::make_unique<Client>(config_);
  restartEtcd();
  startApiServer();
  for (const std::string& path : crds) kubectl({"create", "-f", path});
  if (!crds.empty()) kubectl({"wait", "--for=condition=Established", "crd", "--all"});
}

std::string ControlPlane::etcdUrl() const {
  return fmt::format("http://127.0.0.1:{}", etcdPort_.number());
}

void ControlPlane::restartEtcd() {
  const std::string peer = fmt::format("http://127.0.0.1:{}", peerPort_.number());
  etcd_.reset();
  etcd_ = std::make_unique<Process>(
      Arguments{findProgram("etcd"), "--data-dir=" + (folder_ / "etcd"), "--listen-client-urls=" + etcdUrl(),
                "--advertise-client-urls=" + etcdUrl(), "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
                "--unsafe-no-fsync", "--quota-backend-bytes=8589934592"});
}

void ControlPlane::startApiServer() {
  apiServer_ =
      std::make_unique<Process>(Arguments{findProgram("kube-apiserver"),
                                          "--etcd-servers=" + etcdUrl(),
                                          "--bind-address=127.0.0.1",
                                          "--advertise-address=127.0.0.1",
                                          "--endpoint-reconciler-type=none",
                                          fmt::format("--secure-port={}", port_.number()),
                                          "--tls-cert-file=" + certificate_.file,
                                          "--tls-private-key-file=" + certificate_.keyFile,
                                          "--token-auth-file=" + (folder_ / "tokens.csv"),
                                          "--client-ca-file=" + (folder_ / "clients.crt"),
                                          "--authorization-mode=RBAC",
                                          "--service-account-key-file=" + certificate_.file,
                                          "--service-account-signing-key-file=" + certificate_.keyFile,
                                          "--service-account-issuer=https://localhost",
                                          "--service-cluster-ip-range=10.0.0.0/16",
                                          "--disable-admission-plugins=ServiceAccount",
                                          "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                                          "--requestheader-client-ca-file=" + certificate_.file,
                                          "--requestheader-username-headers=X-Remote-User",
                                          "--requestheader-group-headers=X-Remote-Group",
                                          "--proxy-client-cert-file=" + certificate_.file,
                                          "--proxy-client-key-file=" + certificate_.keyFile,
                                          featureGates()});
  if (!eventually(
          [&] {
            return admin_->send({.path = "/readyz"}).ok() &&
                   admin_->send({.path = "/api/v1/namespaces/default"}).ok();
          },
          std::chrono::minutes(2))) {
    throw std::runtime_error("kube-apiserver did not start:\n" + etcd_->log() + apiServer_->log());
  }
}

std::string ControlPlane::kubectl(Arguments arguments) {
  arguments.insert(arguments.begin(), {findProgram("kubectl"), "--kubeconfig=" + kubeconfig_,
                                       "--cache-dir=" + (folder_ / "cache")});
  return mustRun(arguments);
}

std::unique_ptr<Process> ControlPlane::startControllers(const std::string& names, const Arguments& flags) {
  Arguments command{findProgram("kube-controller-manager"),
                    "--kubeconfig=" + kubeconfig_,
                    "--leader-elect=false",
                    "--secure-port=0",
                    "--controllers=" + names,
                    featureGates()};
  command.insert(command.end(), flags.begin(), flags.end());
  return std::make_unique<Process>(command);
}

void ControlPlane::aggregate(const std::string& group, const std::string& version, unsigned port) {
  kubectl({"apply", "-f",
           folder_.write("api.yaml", fmt::format(R"(---
{{apiVersion: v1, kind: Service, metadata: {{name: loopback, namespace: default}}, spec: {{type: ExternalName, externalName: localhost}}}}
---
{{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {{name: {1}.{0}}}, spec: {{group: {0}, version: {1},
  service: {{namespace: default, name: loopback, port: {2}}}, insecureSkipTLSVerify: true, groupPriorityMinimum: 100, versionPriority: 100}}}})",
                                                 group, version, port))});
  kubectl({"wait", "--for=condition=Available", "--timeout=90s", "apiservice/" + version + "." + group});
}

std::string ControlPlane::installRbac(const std::string& mode) {
  admin_->send(creation(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: rollscale}}")));
  kubectl({"apply", "-f", sourcePath("manifests/plain/" + mode + ".yaml")});
  return serviceAccountToken("rollscale", "rollscale");
}

std::string ControlPlane::serviceAccountToken(const std::string& ns, const std::string& name) {
  return at(admin_->call({.method = k8s::Method::Post,
                          .path = fmt::format("/api/v1/namespaces/{}/serviceaccounts/{}/token", ns, name),
                          .body = R"({"spec":{"expirationSeconds":7200}})"}),
            "/status/token");
}

std::string ControlPlane::kubeconfigFor(const std::string& user, const std::string& server) const {
  const std::string url = server.empty() ? fmt::format("https://127.0.0.1:{}", port_.number()) : server;
  return folder_.write(fmt::format("kubeconfig-{:x}", std::hash<std::string>()(user + url)),
                       fmt::format(R"(
current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test}}}}]
clusters: [{{name: test, cluster: {{server: "{}", certificate-authority: {}}}}}]
users: [{{name: test, user: {}}}]
)",
                                   url, certificate_.file, user));
}

}  // namespace rollscale::testing
