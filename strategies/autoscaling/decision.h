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
  Asleep,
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
  Count wanted = 0;  // that, within the leeway
  Normalized normalized;
  std::optional<Hold> hold;       // what kept it from shrinking
  std::optional<Time> notBefore;  // when the last write is too recent for `desired` to be written
};

// What a proposal is brought within, before the windows and the rate policies.
struct Leeway {
  Count floor = 0;            // for callers that cannot see all of the load
  Count ceiling = kMaxCount;  // a maximum that the count comes down to gradually
};

// Turns the metrics' proposals into one count.
Decision decide(const Policy& policy, const Workload& workload, std::vector<Proposal> proposals,
                History& history, Time now, Leeway leeway = {});

}  // namespace rollscale::autoscaling
