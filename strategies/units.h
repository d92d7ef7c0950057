#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace rollscale {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// A number of pods or a weight. The API bounds these to 32 bits, so sums and products cannot overflow.
using Count = std::int64_t;
inline constexpr Count kMaxCount = std::numeric_limits<std::int32_t>::max();

constexpr double minutesIn(Duration duration) {
  return std::chrono::duration<double, std::chrono::minutes::period>(duration).count();
}

constexpr Count divideRoundingUp(Count dividend, Count divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace rollscale
