#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rollscale::k8s {

struct Endpoint {
  bool tls = true;
  std::string host;  // an IPv6 address has no brackets here
  std::string port;
  std::string pathPrefix;
  std::string userInfo;  // user:password, decoded

  [[nodiscard]] std::string authority() const;
};

// Parses an http or https URL. `what` names it in errors, which never quote it: it may hold a password.
Endpoint parseEndpoint(std::string_view url, std::string_view what, bool tlsByDefault);

struct ProxySettings {
  std::string httpsProxy;
  std::string httpProxy;
  std::string noProxy;
  static ProxySettings fromEnvironment();
};

// The proxy that Go programs, kubectl among them, would use for a server.
std::optional<Endpoint> chooseProxy(const Endpoint& server, const ProxySettings& settings);

bool isIpAddress(const std::string& host);

}  // namespace rollscale::k8s
