#pragma once

#include <optional>
#include <string>

#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"
#include "reconciler/records/digest.h"
#include "reconciler/records/hold.h"
#include "reconciler/records/pod_record.h"
#include "strategies/rollout/model.h"

// The objects around a Rollout, and the other things that can be scaled.
namespace rollscale {

// Most of a cache is old ReplicaSets, so this is packed more tightly than rollout::ReplicaSet.
struct ReplicaSetRecord {
  k8s::Meta meta;
  std::string hash;
  k8s::Interned<k8s::Labels> labels;  // without the hash, so that all revisions share them
  k8s::Symbol owner;                  // the Rollout's name; empty for an orphan
  k8s::Symbol ownerUid;
  k8s::Symbol replicasManager;
  k8s::Symbol failure;
  Digest templateDigest = 0;
  Time created;
  WriteHold hold;
  std::optional<Time> deadline;
  std::optional<std::int32_t> stamp;
  std::int32_t revision = 0;
  std::int32_t size = 0;
  std::int32_t pods = 0;
  std::int32_t ready = 0;
  std::int32_t available = 0;
  bool usable = true;  // false if it is being deleted, or belongs to something other than a Rollout

  [[nodiscard]] rollout::ReplicaSet model() const;
};

// Who owns a ReplicaSet that is not a Rollout's.
struct OwnershipRecord {
  k8s::Meta meta;
  k8s::Interned<Owner> owner;
};

struct ServiceRecord {
  k8s::Meta meta;
  std::string hash;
};

// What a Rollout's workloadRef points to.
struct TemplateRecord {
  k8s::Meta meta;
  std::int64_t generation = 0;
  Digest templateDigest = 0;
  k8s::Selector selector;
};

// The metadata of any scalable object. Its /scale is read only when this changes.
struct ScalableRecord {
  k8s::Meta meta;
  std::int64_t generation = 0;
  k8s::Symbol replicasManager;
  WriteHold hold;
};

struct ScaleRecord {
  k8s::Meta meta;
  Count replicas = 0;
  Count statusReplicas = 0;
  std::string selector;
};

ReplicaSetRecord decodeReplicaSet(const k8s::Field& object);
OwnershipRecord decodeOwnership(const k8s::Field& object);
ServiceRecord decodeService(const k8s::Field& object);
TemplateRecord decodeTemplateHolder(const k8s::Field& object);
ScalableRecord decodeScalable(const k8s::Field& object);
ScaleRecord decodeScale(const k8s::Field& object);

// Of a Rollout, a Deployment, a ReplicaSet or a PodTemplate.
k8s::Field podTemplateOf(const k8s::Field& object);
std::int64_t generationOf(const k8s::Field& object);
// Nothing if it is absent or not a number, as in Argo.
std::optional<std::int32_t> numericAnnotation(const k8s::Field& object, std::string_view key);

}  // namespace rollscale
