#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "strategies/units.h"

namespace rollscale::forecast {

// Whole minutes since the epoch, or a number of them.
using Minute = std::int64_t;
inline constexpr Minute kHour = 60;
inline constexpr Minute kDay = 24 * kHour;

constexpr Minute minuteOf(Time time) {
  return time.time_since_epoch() / std::chrono::minutes(1);
}

constexpr std::size_t slotOf(Minute minute, Minute slots) {
  const Minute slot = minute % slots;
  return static_cast<std::size_t>(slot < 0 ? slot + slots : slot);
}

// A demand as a 16-bit float without a sign, good to 0.1%. Codes are ordered as their demands are.
using Code = std::uint16_t;
inline constexpr Code kNotSeen = 0;

// The peak demand of each minute, at `slotOf(minute, kHistoryMinutes)`. The eighth day lets the same time
// last week be seen with what led up to it.
using History = std::vector<Code>;
inline constexpr Minute kHistoryMinutes = 8 * kDay;

struct Stretch {
  double mean = 0;
  double peak = 0;
};

// These need a history of full size.
void recordDemand(History& history, Minute minute, double demand);
void forgetMinutes(History& history, Minute first, Minute count);
// Nothing if none of these minutes was seen.
std::optional<Stretch> stretchOf(const History& history, Minute first, Minute count);
// The median of the last week's daily means, so that no single day moves it. Idle days do not count.
double typicalDemand(const History& history, Minute now);

}  // namespace rollscale::forecast
