#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reconciler/cluster.h"
#include "reconciler/options.h"

namespace rollscale {

using ReplicaSetRecords = std::vector<std::shared_ptr<const ReplicaSetRecord>>;

// One Rollout with all that surrounds it, as the strategies want it.
struct RolloutView {
  std::shared_ptr<const RolloutRecord> record;
  ReplicaSetRecords replicaSets;  // parallel to the snapshot's
  std::shared_ptr<const ServiceRecord> serving;
  std::shared_ptr<const ServiceRecord> candidate;
  std::shared_ptr<const TemplateRecord> referent;
  k8s::Selector selector;
  rollout::Snapshot snapshot;
  bool awaitsReferent = false;

  [[nodiscard]] const ReplicaSetRecord& recordOf(const rollout::ReplicaSet& set) const;
  // The pods that an autoscaler should read.
  [[nodiscard]] k8s::Selector autoscaledSelector() const;
};

enum class Retired : std::uint8_t { Included, LeftOut };
// Those that the Rollout owns, and orphans that it would adopt. Retired ones are empty, and named by nothing.
ReplicaSetRecords replicaSetsOf(Cluster& cluster, const RolloutRecord& record,
                                Retired retired = Retired::Included);
RolloutView viewRollout(Cluster& cluster, const std::shared_ptr<const RolloutRecord>& record,
                        ReplicaSetRecords replicaSets);

// Why an operator with these options makes no write at all to a Rollout, or nothing.
std::optional<std::string> whyLeftAlone(const RolloutRecord& record, const Options& options, Time now);
// A standalone operator is only a sidecar to a Rollout that another controller manages.
rollout::Mode modeFor(const RolloutRecord& record, const Options& options);

}  // namespace rollscale
