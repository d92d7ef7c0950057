#pragma once

#include <optional>
#include <string>
#include <vector>

#include "strategies/bounds/schedule.h"

namespace rollscale::bounds {

struct Pin {
  std::optional<Count> minReplicas;
  std::optional<Count> maxReplicas;
  Time until;
  std::string reason;
  bool operator==(const Pin&) const = default;
};

struct Fallback {
  Duration after{};
  Count replicas = 0;
};

// What no schedule, pin or fallback can pass.
struct Limits {
  Count least = 0;
  Count most = kMaxCount;
  Count highestMinimum = most;
  Count lowestMaximum = least;
};

// All that can take the place of a policy's minReplicas and maxReplicas.
struct Overrides {
  std::vector<Schedule> schedules;
  bool hasIgnoredSchedule = false;  // which may be the one that should wake the workload
  std::optional<Pin> pin;
  std::optional<Fallback> fallback;
  std::optional<Duration> idleAfter;  // absent for an HPA, which has rules of its own for 0
  Limits lender;                      // a muted HPA still enforces its bounds
};

}  // namespace rollscale::bounds
