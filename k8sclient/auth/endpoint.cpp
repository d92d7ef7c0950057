#include "k8sclient/auth/endpoint.h"

#include <arpa/inet.h>
#include <array>
#include <charconv>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

#include "k8sclient/manifests/files.h"
#include "k8sclient/objects/field.h"

namespace rollscale::k8s {
namespace {

using AddressBytes = std::vector<unsigned char>;

// Empty for a host name.
AddressBytes parseAddress(const std::string& host) {
  AddressBytes bytes(16);
  if (inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) return bytes;
  bytes.resize(inet_pton(AF_INET, host.c_str(), bytes.data()) == 1 ? 4 : 0);
  return bytes;
}

bool isInNetwork(const AddressBytes& address, const std::string& cidr) {
  const std::size_t slash = cidr.find('/');
  const AddressBytes network = parseAddress(cidr.substr(0, slash));
  std::size_t bits = network.size() * 8;
  if (slash != std::string::npos) std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), bits);
  if (network.empty() || network.size() != address.size() || bits > network.size() * 8) return false;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if ((static_cast<unsigned>(address[bit / 8] ^ network[bit / 8]) & (0x80U >> (bit % 8))) != 0)
      return false;
  }
  return true;
}

bool isExemptBy(std::string entry, const Endpoint& server) {
  const AddressBytes address = parseAddress(server.host);
  if (entry == "*" || entry == server.authority() || isInNetwork(address, entry)) return true;
  if (entry.ends_with(":" + server.port)) entry.resize(entry.size() - server.port.size() - 1);
  if (entry.starts_with("*.")) entry.erase(0, 1);
  if (entry.empty() || !address.empty()) return false;
  return entry.starts_with('.') ? server.host.ends_with(entry) : ("." + server.host).ends_with("." + entry);
}

std::string eitherVariable(const char* upper, const char* lower) {
  const std::string value = environment(upper);
  return value.empty() ? environment(lower) : value;
}

}  // namespace

std::string Endpoint::authority() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port;
}

Endpoint parseEndpoint(std::string_view url, std::string_view what, bool tlsByDefault) {
  std::string whole(url);
  if (url.find("://") == std::string_view::npos) whole.insert(0, tlsByDefault ? "https://" : "http://");
  const auto parsed = boost::urls::parse_uri(whole);
  if (!parsed || parsed->host_address().empty()) throw InputError(std::string(what) + " is not a URL");
  const bool tls = parsed->scheme_id() == boost::urls::scheme::https;
  if (!tls && parsed->scheme_id() != boost::urls::scheme::http) {
    throw InputError(std::string(what) + " uses " + std::string(parsed->scheme()) +
                     ", which is not supported");
  }
  if (!parsed->port().empty() && parsed->port_number() == 0)
    throw InputError(std::string(what) + " has an invalid port");
  Endpoint endpoint{.tls = tls,
                    .host = boost::to_lower_copy(parsed->host_address()),
                    .port = parsed->port(),
                    .pathPrefix = std::string(parsed->encoded_path()),
                    .userInfo = parsed->userinfo()};
  if (endpoint.port.empty()) endpoint.port = tls ? "443" : "80";
  endpoint.pathPrefix.resize(endpoint.pathPrefix.find_last_not_of('/') + 1);
  return endpoint;
}

ProxySettings ProxySettings::fromEnvironment() {
  return {.httpsProxy = eitherVariable("HTTPS_PROXY", "https_proxy"),
          .httpProxy = eitherVariable("HTTP_PROXY", "http_proxy"),
          .noProxy = eitherVariable("NO_PROXY", "no_proxy")};
}

std::optional<Endpoint> chooseProxy(const Endpoint& server, const ProxySettings& settings) {
  const std::string& proxy = server.tls ? settings.httpsProxy : settings.httpProxy;
  if (proxy.empty() || server.host == "localhost") return std::nullopt;
  std::string exempt = "127.0.0.0/8,::1," + boost::to_lower_copy(settings.noProxy) + ",";
  std::erase(exempt, ' ');
  for (std::size_t start = 0, end = 0; start < exempt.size(); start = end + 1) {
    end = exempt.find(',', start);
    if (isExemptBy(exempt.substr(start, end - start), server)) return std::nullopt;
  }
  return parseEndpoint(proxy, server.tls ? "HTTPS_PROXY" : "HTTP_PROXY", false);
}

bool isIpAddress(const std::string& host) {
  return !parseAddress(host).empty();
}

}  // namespace rollscale::k8s
