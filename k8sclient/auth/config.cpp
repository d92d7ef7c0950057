#include "k8sclient/auth/config.h"

#include <filesystem>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/api/resource.h"
#include "k8sclient/auth/base64.h"
#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/manifest.h"

namespace rollscale::k8s {
namespace {

namespace fs = std::filesystem;

// Merged kubeconfigs. The first file that defines a name supplies that whole entry.
class Kubeconfigs {
 public:
  explicit Kubeconfigs(const std::vector<std::string>& paths) {
    for (const std::string& path : paths)
      files_.emplace_back(Manifest::load(path), fs::absolute(path).parent_path());
  }

  [[nodiscard]] std::string currentContext() const {
    std::string name;
    for (const auto& file : files_) {
      file.first.forEachDocument([&](const Field& root) {
        if (name.empty()) name = root["current-context"].text();
      });
    }
    return name;
  }

  void read(const std::string& kind, const std::string& name,
            const std::function<void(const Field&, const fs::path& folder)>& reader) const {
    const std::string section = kind + "s";
    bool found = false;
    for (const auto& file : files_) {
      file.first.forEachDocument([&](const Field& root) {
        for (const Field& entry : root[section].items()) {
          if (entry["name"].text() == name && !std::exchange(found, true)) reader(entry[kind], file.second);
        }
      });
    }
    if (!found) throw InputError("the kubeconfig has no " + kind + " named \"" + name + "\"");
  }

 private:
  std::vector<std::pair<Manifest, fs::path>> files_;
};

std::string resolveFile(const Field& path, const fs::path& folder) {
  return path.text().empty() ? "" : (folder / path.text()).string();
}

Secret readPem(const Field& entry, const std::string& name, const fs::path& folder) {
  const std::string inlineName = name + "-data";
  const std::optional<std::string> data = decodeBase64(entry[inlineName].text());
  if (!data) entry[inlineName].fail("is not base64");
  Secret secret{.data = *data, .file = resolveFile(entry[name], folder)};
  if (!secret.data.empty() && !secret.file.empty())
    entry[name].fail("cannot be given together with " + inlineName);
  return secret;
}

std::string describeForPlugin(const Field& cluster, const Config& config) {
  boost::json::object info;
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (cluster[key]) info[key] = cluster[key].json();
  }
  const Secret& authority = config.authority;
  if (!authority.empty()) {
    info["certificate-authority-data"] =
        encodeBase64(authority.file.empty() ? authority.data : readFile(authority.file));
  }
  for (const Field& extension : cluster["extensions"].items()) {
    if (extension["name"].text() == "client.authentication.k8s.io/exec")
      info["config"] = extension["extension"].json();
  }
  return boost::json::serialize(info);
}

ExecPlugin readExec(const Field& exec, const fs::path& folder) {
  const std::string command = exec["command"].required().text();
  const bool v1 = exec["apiVersion"]
                      .oneOf({"client.authentication.k8s.io/v1beta1", "client.authentication.k8s.io/v1"})
                      .ends_with("/v1");
  const Field mode = exec["interactiveMode"];
  const std::string interactive = mode || v1 ? mode.oneOf({"Never", "IfAvailable", "Always"}) : "IfAvailable";
  ExecPlugin plugin{
      .apiVersion = exec["apiVersion"].text(),
      .command = {command.find('/') == std::string::npos ? command : (folder / command).string()},
      .installHint = exec["installHint"].text(),
      .wantsTerminal = interactive != "Never",
      .needsTerminal = interactive == "Always"};
  for (std::string& argument : exec["args"].texts()) plugin.command.push_back(std::move(argument));
  for (const Field& variable : exec["env"].items()) {
    plugin.environment.push_back(variable["name"].required().text() + "=" + variable["value"].text());
  }
  return plugin;
}

void readImpersonation(const Field& user, Config& config) {
  const auto add = [&](const std::string& header, const std::string& value) {
    if (!value.empty()) config.impersonation.emplace_back("Impersonate-" + header, value);
  };
  add("User", user["as"].text());
  add("Uid", user["as-uid"].text());
  for (const std::string& group : user["as-groups"].texts()) add("Group", group);
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    for (const std::string& value : values.texts()) add("Extra-" + escape(key), value);
  }
}

void readUser(const Field& user, const fs::path& folder, Config& config) {
  if (const Field provider = user["auth-provider"]) {
    provider.fail("\"" + provider["name"].text() + "\" is not supported; use its exec plugin instead");
  }
  user.allowOnly({"token", "tokenFile", "client-certificate", "client-certificate-data", "client-key",
                  "client-key-data", "username", "password", "exec", "as", "as-uid", "as-groups",
                  "as-user-extra", "extensions", "auth-provider"});
  config.token = {.data = user["token"].text(), .file = resolveFile(user["tokenFile"], folder)};
  config.certificate = readPem(user, "client-certificate", folder);
  config.key = readPem(user, "client-key", folder);
  if (config.certificate.empty() != config.key.empty())
    user.fail("needs both a client certificate and its key");
  config.username = user["username"].text();
  config.password.data = user["password"].text();
  if (user["exec"] && config.token.empty() && config.certificate.empty() && config.username.empty()) {
    config.exec = readExec(user["exec"], folder);
    if (user["exec"]["provideClusterInfo"].flag()) config.exec->clusterInfo = "{}";
  }
  readImpersonation(user, config);
}

void readCluster(const Field& cluster, const fs::path& folder, Config& config) {
  config.authority = readPem(cluster, "certificate-authority", folder);
  config.skipVerification = cluster["insecure-skip-tls-verify"].flag();
  if (config.skipVerification && !config.authority.empty()) {
    cluster["insecure-skip-tls-verify"].fail("cannot be given together with a certificate authority");
  }
  config.serverName = cluster["tls-server-name"].text();
  const bool tlsByDefault =
      config.skipVerification || !config.authority.empty() || !config.certificate.empty();
  config.server = parseEndpoint(cluster["server"].required().text(), "the kubeconfig's server", tlsByDefault);
  const std::string proxy = cluster["proxy-url"].text();
  config.proxy = proxy.empty() ? chooseProxy(config.server, ProxySettings::fromEnvironment())
                               : parseEndpoint(proxy, "the kubeconfig's proxy-url", false);
  if (config.exec && !config.exec->clusterInfo.empty())
    config.exec->clusterInfo = describeForPlugin(cluster, config);
}

Config readContext(const Kubeconfigs& files, const std::string& context) {
  Config config;
  std::string cluster;
  std::string user;
  files.read("context", context, [&](const Field& entry, const fs::path&) {
    cluster = entry["cluster"].required().text();
    user = entry["user"].text();
    if (!entry["namespace"].text().empty()) config.defaultNamespace = entry["namespace"].text();
  });
  if (!user.empty()) {
    files.read("user", user,
               [&](const Field& entry, const fs::path& folder) { readUser(entry, folder, config); });
  }
  files.read("cluster", cluster,
             [&](const Field& entry, const fs::path& folder) { readCluster(entry, folder, config); });
  // Like kubectl, send no credentials in the clear.
  if (!config.server.tls)
    return {.server = config.server,
            .proxy = config.proxy,
            .impersonation = config.impersonation,
            .defaultNamespace = config.defaultNamespace};
  return config;
}

Config readServiceAccount() {
  const fs::path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  Config config{.server = {.host = environment("KUBERNETES_SERVICE_HOST"),
                           .port = environment("KUBERNETES_SERVICE_PORT")},
                .authority = {.file = folder / "ca.crt"},
                .token = {.file = folder / "token"},
                .defaultNamespace = environment("POD_NAMESPACE")};
  if (config.server.host.empty() || config.server.port.empty()) {
    throw InputError("no cluster: give --kubeconfig, set KUBECONFIG, or run in a pod");
  }
  if (config.defaultNamespace.empty()) config.defaultNamespace = readTrimmed(folder / "namespace");
  config.proxy = chooseProxy(config.server, ProxySettings::fromEnvironment());
  return config;
}

std::vector<std::string> ambientKubeconfigs() {
  std::string list = environment("KUBECONFIG");
  if (list.empty()) list = environment("HOME") + "/.kube/config";
  list += ':';
  std::vector<std::string> paths;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = list.find(':', start);
    std::string path = list.substr(start, end - start);
    if (std::error_code ignored; fs::exists(path, ignored)) paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

Config loadConfig(const std::string& kubeconfig, const std::string& context) {
  const std::vector<std::string> paths = kubeconfig.empty() ? ambientKubeconfigs() : std::vector{kubeconfig};
  if (paths.empty() && context.empty()) return readServiceAccount();
  const Kubeconfigs files(paths);
  const std::string chosen = context.empty() ? files.currentContext() : context;
  if (chosen.empty()) throw InputError("the kubeconfig has no current-context; give --context");
  return readContext(files, chosen);
}

}  // namespace rollscale::k8s
