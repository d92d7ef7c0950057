#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "k8sclient/auth/endpoint.h"

namespace rollscale::k8s {

// Given inline, or as a file that is read again now and then because it may be rotated.
struct Secret {
  std::string data;
  std::string file;
  [[nodiscard]] bool empty() const { return data.empty() && file.empty(); }
};

struct ExecPlugin {
  std::string apiVersion;
  std::vector<std::string> command;
  std::vector<std::string> environment;  // NAME=value
  std::string installHint;
  std::string clusterInfo;  // JSON, when the plugin asks for it
  bool wantsTerminal = false;
  bool needsTerminal = false;
};

// How to reach one cluster, and as whom.
struct Config {
  Endpoint server;
  std::optional<Endpoint> proxy;
  Secret authority;  // empty for the system's roots
  bool skipVerification = false;
  std::string serverName;  // replaces the host for verification
  Secret token;
  Secret certificate;
  Secret key;
  std::string username;
  Secret password;
  std::optional<ExecPlugin> exec;
  std::vector<std::pair<std::string, std::string>> impersonation;  // headers
  std::string defaultNamespace = "default";
};

// Finds a cluster as kubectl does: the given file, else KUBECONFIG, else ~/.kube/config, else the pod's own
// service account. Throws InputError.
Config loadConfig(const std::string& kubeconfig, const std::string& context);

}  // namespace rollscale::k8s
