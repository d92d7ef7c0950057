#pragma once

#include <cstdint>
#include <optional>

#include "strategies/units.h"

namespace rollscale::forecast {

enum class Mode : std::uint8_t { Disabled, Observe, Act };

// What the forecast says to one decision. Demand is given as the fewest pods that keep it within the
// tolerance.
struct Advice {
  enum class State : std::uint8_t {
    NothingToForecast,
    Recalling,
    Learning,
    NoRecentDemand,
    NoBetterThanReaction,
    Trusted
  };
  State state = State::Recalling;
  Time at;
  Duration horizon{};
  std::optional<Count> ahead;     // what to be ready for within the horizon
  std::optional<Count> expected;  // the same for now, as it was one horizon ago
  std::optional<Count> actual;
  Duration learningLeft{};
  double errorRatio = 1;  // its error over that of plain reaction
  Count floor = 0;        // what it would raise the count to
};

}  // namespace rollscale::forecast
