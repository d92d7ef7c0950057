#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "strategies/forecast/clues.h"
#include "strategies/forecast/history.h"
#include "strategies/units.h"

namespace rollscale::forecast {

// Enough to hold a forecast until the longest horizon has passed.
inline constexpr Minute kForecastsKept = 18;

// Mean errors as shares of typical demand, in which too little counts far more than too much.
struct Scores {
  double forecast = 0;
  double reaction = 0;
};

struct Learned {
  Backdrop backdrop;
  PerClue weights{0.5, 0, 0.3, 0, 1, 0.3, 0.1, 0.1, 0.1};  // a start near where most workloads end
  PerClue meanSquares{};                                   // of the clues, so that all learn at one pace
  std::array<double, kForecastsKept> forecasts{};          // by the minute they were made in; 0 for none
  double reactionMargin = 0;
  Scores scores;
  double minutesScored = 0;
  Time trustedSince;  // the epoch while it is not trusted
};

// All that is carried between calls. Any values are safe: what makes no sense is learned afresh.
struct Memory {
  History history;  // empty until first used; only the slot of `openMinute` changes while time runs on
  Time openMinute;
  Learned learned;
};

enum class Standing : std::uint8_t {
  Learning,
  Trusted,
  NoBetterThanReaction,
  NoRecentDemand,  // none was observed in the last minutes, or all of it was zero
};

struct Outlook {
  Standing standing = Standing::Learning;
  // A level that demand seldom passes within the horizon. To be acted on only when trusted.
  std::optional<double> demand;
  std::optional<double> expectedNow;  // the same, as it was one horizon ago
  Duration learningLeft{};
  Scores scores;
};

// `demand` is the workload's total, in any one unit. `horizon` is its start-up time, of which 15 minutes
// count.
void observe(Memory& memory, double demand, Duration horizon, Time now);

Outlook predict(const Memory& memory, Duration horizon, Time now);

}  // namespace rollscale::forecast
