#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "k8sclient/objects/field.h"
#include "k8sclient/objects/interned.h"

namespace rollscale::k8s {

struct Key {
  std::string ns;  // the namespace
  std::string name;
  [[nodiscard]] std::string text() const { return ns + "/" + name; }
  auto operator<=>(const Key&) const = default;
};

// A resourceVersion. Versions of one resource are integers that only grow.
using Version = std::uint64_t;

struct Meta {
  Symbol ns;
  std::string name;
  Version version = 0;
  [[nodiscard]] Key key() const { return {.ns = *ns, .name = name}; }
};

Meta decodeMeta(const Field& object);
Version parseVersion(std::string_view text);
Version decodeVersion(const Field& object);
// The owner reference that has `controller: true`, or an absent field.
Field controllerOf(const Field& object);
// Who last set spec.replicas, by managedFields. Empty if that is not recorded.
std::string replicasManager(const Field& object);
std::string_view groupOf(std::string_view apiVersion);

}  // namespace rollscale::k8s
