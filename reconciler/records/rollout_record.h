#pragma once

#include <memory>
#include <optional>
#include <string>

#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"
#include "reconciler/records/digest.h"
#include "reconciler/records/hold.h"
#include "strategies/rollout/model.h"

namespace rollscale {

struct WorkloadRef {
  std::string kind;
  std::string name;
};

// What a controller publishes besides rollout::Status.
struct Published {
  std::string generation;
  std::string workloadGeneration;
  std::string selector;
  bool operator==(const Published&) const = default;
};

struct RolloutRecord {
  k8s::Meta meta;
  std::string uid;
  std::int64_t generation = 0;
  std::int64_t revision = 0;
  std::int64_t workloadGeneration = 0;
  k8s::Interned<k8s::Labels> labels;
  k8s::Selector selector;
  rollout::Spec spec;
  rollout::Status status;
  Published published;
  std::optional<WorkloadRef> workloadRef;
  Digest templateDigest = 0;
  Digest stepsDigest = 0;
  std::optional<std::string> stepsHash;
  k8s::Symbol otherController;  // who else manages its status
  k8s::Symbol replicasManager;
  // Capacity must not wait for a spec to be mended, so a fault in it is kept here instead of thrown.
  std::shared_ptr<const k8s::FieldError> fault;
  bool statusIsOurs = false;
  bool handedOver = false;
  WriteHold hold;
  bool deleting = false;
};

RolloutRecord decodeRollout(const k8s::Field& object);
// maxSurge or maxUnavailable. An absent one is 25%.
rollout::IntOrPercent decodeIntOrPercent(const k8s::Field& field);

}  // namespace rollscale
