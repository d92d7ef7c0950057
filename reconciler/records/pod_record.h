#pragma once

#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"
#include "strategies/autoscaling/workload.h"

namespace rollscale {

struct Owner {
  std::string kind;
  std::string name;
  auto operator<=>(const Owner&) const = default;
};

struct PodRecord {
  k8s::Meta meta;
  k8s::Interned<k8s::Labels> labels;
  k8s::Interned<autoscaling::Requests> requests;
  k8s::Interned<autoscaling::Requests> granted;  // empty unless it differs
  k8s::Interned<Owner> owner;
  autoscaling::PodState state;

  [[nodiscard]] autoscaling::Pod model(std::string_view revisionLabel) const;
};

k8s::Interned<Owner> decodeOwner(const k8s::Field& object);
PodRecord decodePod(const k8s::Field& object);
autoscaling::Requests decodeRequests(const k8s::Field& spec);
std::vector<autoscaling::Amount> decodeAmounts(const k8s::Field& resources);

}  // namespace rollscale
