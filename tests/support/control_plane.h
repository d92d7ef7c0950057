#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tests/support/client.h"
#include "tests/support/test_server.h"

namespace rollscale::testing {

// Its path in KUBEBUILDER_ASSETS or on PATH, or empty.
std::string findProgram(const std::string& name);
// Of the kube-apiserver that is found, as in 34 for 1.34.
int kubernetesMinorVersion();
bool hpaHasTolerance();
// Gives this process a network of its own with only loopback in it. Call it before starting any thread.
bool enterPrivateNetwork();

Arguments ownCrds();
// The Autoscaler's, and those in the folder that ARGO_ROLLOUTS_CRDS names.
Arguments crdsBesideArgo();

// A real etcd and kube-apiserver on loopback.
class ControlPlane {
 public:
  // `crds` are the files or folders to install.
  explicit ControlPlane(const Arguments& crds);

  std::string kubectl(Arguments arguments);
  // kube-controller-manager with only the named controllers.
  std::unique_ptr<Process> startControllers(const std::string& names, const Arguments& flags = {});
  void startApiServer();
  void stopApiServer() { apiServer_.reset(); }
  void restartEtcd();

  // Has the API server pass a group's requests to this port on loopback, in place of any other.
  void aggregate(const std::string& group, const std::string& version, unsigned port);

  // Applies one of the plain manifests, and returns a token of its ServiceAccount.
  std::string installRbac(const std::string& mode);
  std::string serviceAccountToken(const std::string& ns, const std::string& name);
  // `user` is the YAML of a kubeconfig's user.
  [[nodiscard]] std::string kubeconfigFor(const std::string& user, const std::string& server = {}) const;

  [[nodiscard]] const k8s::Config& config() const { return config_; }
  [[nodiscard]] const std::string& kubeconfig() const { return kubeconfig_; }
  [[nodiscard]] const Certificate& certificate() const { return certificate_; }
  [[nodiscard]] const Folder& folder() const { return folder_; }
  [[nodiscard]] std::string etcdUrl() const;
  [[nodiscard]] double cpuSeconds() const { return etcd_->cpuSeconds() + apiServer_->cpuSeconds(); }
  Client& admin() { return *admin_; }

 private:
  Folder folder_;
  Certificate certificate_;
  ReservedPort etcdPort_;
  ReservedPort peerPort_;
  ReservedPort port_;
  std::string kubeconfig_;
  k8s::Config config_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> apiServer_;
  std::unique_ptr<Client> admin_;
};

}  // namespace rollscale::testing
