#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "strategies/autoscaling/behavior.h"
#include "strategies/autoscaling/proposal.h"

namespace rollscale::autoscaling {

// The step of the HPA's procedure at which a decision was reached.
enum class Verdict : std::uint8_t {
  Disabled,
  AboveMaximum,
  BelowMinimum,
  InvalidSelector,
  AmbiguousSelector,
  MetricsFailed,
  Metrics,
  Thresholds,
};

struct Decision {
  Count current = 0;
  Count desired = 0;
  Verdict verdict = Verdict::Metrics;
  std::vector<Proposal> proposals;  // parallel to the policy's metrics
  std::size_t decisive = 0;         // the metric that won, or else the first that failed
  Count proposed = 0;
  Normalized normalized;
  std::optional<Hold> hold;       // what kept it from shrinking
  std::optional<Time> notBefore;  // when the last write is too recent for `desired` to be written
};

// Turns the metrics' proposals into one count. `floor` is for callers that cannot see all of the load.
Decision decide(const Policy& policy, const Workload& workload, std::vector<Proposal> proposals,
                History& history, Time now, Count floor = 0);

}  // namespace rollscale::autoscaling
