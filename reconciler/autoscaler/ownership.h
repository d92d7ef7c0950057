#pragma once

#include <cstdint>

#include "reconciler/autoscaler/observation.h"

namespace rollscale {

// Whether an Autoscaler may write its decisions, and if not, why.
struct Ownership {
  enum class Mode : std::uint8_t { Act, Observe, Held };
  Mode mode = Mode::Act;
  std::string reason;  // for its condition
  std::string message;
  std::optional<Count> otherAnswer;  // what the autoscaler in charge wants
};

Ownership ownershipOf(const AutoscalerRecord& autoscaler, const Observation& observation, Time now);

}  // namespace rollscale
