#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/evidence.h"
#include "reconciler/autoscaler/pod_claims.h"
#include "strategies/pools/allocation.h"

namespace rollscale {

// Why an Autoscaler decides but does not write.
struct Restraint {
  std::string reason;  // for its condition
  std::string message;
  std::optional<Count> otherAnswer;  // what the autoscaler in charge wants
};

// One decision and all that went into it. Like a Target, it is good only until the caches next change.
struct Assessment {
  AutoscalerPointer autoscaler;
  std::vector<Target> targets;
  std::vector<pools::Member> members;
  pools::Allocation allocation;
  std::optional<Restraint> restraint;
  std::string problem;  // why nothing could be decided
  std::string problemReason;
};

// With `claims`, it also notices other autoscalers that select the same pods.
Assessment assess(Fleet& fleet, const AutoscalerPointer& autoscaler, const Evidence& evidence,
                  pools::Memory& memory, PodClaims* claims = nullptr);
std::optional<Restraint> findRestraint(Fleet& fleet, const AutoscalerRecord& autoscaler,
                                       const std::vector<Target>& targets);
std::string claimantOf(const AutoscalerRecord& autoscaler);

}  // namespace rollscale
