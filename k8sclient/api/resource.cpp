#include "k8sclient/api/resource.h"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace rollscale::k8s {

std::string Resource::collection(std::string_view ns) const {
  return apiPath(apiVersion) + (ns.empty() ? "" : "/namespaces/" + escape(ns)) + "/" + escape(plural);
}

std::string Resource::object(const Key& key, std::string_view subresource) const {
  std::string path = collection(key.ns) + "/" + escape(key.name);
  if (!subresource.empty()) path += "/" + escape(subresource);
  return path;
}

std::string Resource::qualifiedName() const {
  const std::string_view group = groupOf(apiVersion);
  return group.empty() ? plural : plural + "." + std::string(group);
}

std::string apiPath(std::string_view apiVersion) {
  const std::string_view group = groupOf(apiVersion);
  if (group.empty()) return "/api/" + escape(apiVersion);
  return "/apis/" + escape(group) + "/" + escape(apiVersion.substr(group.size() + 1));
}

std::string escape(std::string_view text) {
  // Nearly all names need none, and the library is slow to find that out.
  if (std::ranges::all_of(text, boost::urls::unreserved_chars)) return std::string(text);
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string withQuery(std::string path,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> parameters) {
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    path += path.find('?') == std::string::npos ? '?' : '&';
    path.append(name).append("=").append(escape(value));
  }
  return path;
}

}  // namespace rollscale::k8s
