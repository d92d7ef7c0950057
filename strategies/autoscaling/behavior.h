#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "strategies/autoscaling/policy.h"

namespace rollscale::autoscaling {

struct Recommendation {
  Time at;
  Count replicas = 0;
};

struct ScaleEvent {
  Time at;
  Count change = 0;  // its size, whichever the direction
  bool outdated = false;
};

struct History {
  std::vector<Recommendation> recommendations;
  std::vector<ScaleEvent> ups;
  std::vector<ScaleEvent> downs;
  std::optional<Time> lastWrite;  // the last that metrics drove
  // A change of unknown size, which is taken to have used up the scale-down policies.
  std::optional<Time> unrecordedChange;
};

enum class Limit : std::uint8_t {
  DesiredWithinRange,
  ScaleUpLimit,
  ScaleDownLimit,
  TooManyReplicas,
  TooFewReplicas
};

struct Normalized {
  Count stabilized = 0;
  Count replicas = 0;
  Limit limit = Limit::DesiredWithinRange;
  std::optional<Rate> rate;  // the policy that bound, if one did
};

// Applies the stabilization windows, the rate policies and the bounds, and records the proposal.
Normalized normalize(const Policy& policy, Count current, Count proposed, History& history, Time now);
void recordScale(const Policy& policy, Count from, Count to, History& history, Time now);

}  // namespace rollscale::autoscaling
