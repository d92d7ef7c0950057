#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "k8sclient/objects/object.h"

namespace rollscale::k8s {

// A namespaced kind of object, and the URL paths that reach it.
struct Resource {
  std::string apiVersion;
  std::string plural;

  // An empty namespace means all of them.
  [[nodiscard]] std::string collection(std::string_view ns) const;
  [[nodiscard]] std::string object(const Key& key, std::string_view subresource = {}) const;
  // As RBAC and kubectl write it: replicasets.apps.
  [[nodiscard]] std::string qualifiedName() const;
};

std::string apiPath(std::string_view apiVersion);
std::string escape(std::string_view text);
// Appends the parameters that have a value.
std::string withQuery(std::string path,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> parameters);

}  // namespace rollscale::k8s
