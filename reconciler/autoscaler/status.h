#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/reasons.h"

namespace rollscale {

// A decision as people see it. Unlike its Reasoning, it can be kept.
struct Report {
  struct Pool {
    std::string name;
    Count current = 0;
    Count desired = 0;
    bool reachable = true;
    std::optional<Count> simulatedCpu;
    std::string reason;
  };
  struct Level {
    std::int64_t value = 0;
    autoscaling::Milli average = 0;
  };
  std::optional<Count> current;  // absent if the target could not be read
  Count desired = 0;
  std::optional<Count> otherAnswer;
  std::vector<AutoscalerCondition> conditions;
  std::vector<std::optional<Level>> levels;  // parallel to the metrics
  std::vector<Pool> pools;
  std::optional<BoundsStatus> bounds;
  std::optional<forecast::Advice> forecast;
  std::string summary;
  bool deferred = false;  // the last write is too recent for this one to be made yet
  std::optional<Time> scaledAt;
};

Report reportOf(const Reasoning& reasoning);
// Null where there is nothing to say.
boost::json::value encodeBounds(const std::optional<BoundsStatus>& bounds);
// A merge patch for the status section.
boost::json::object encodeAutoscalerStatus(const AutoscalerRecord& autoscaler, const Report& report,
                                           Time now);
// Counts, conditions and errors are written at once. Metrics alone are written when they have moved by a
// tenth and status is a minute old, or have moved at all and it is half an hour old.
bool isWorthWriting(const AutoscalerRecord& autoscaler, const Report& report, Duration age);

}  // namespace rollscale
