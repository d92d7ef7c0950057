#pragma once

#include <algorithm>
#include <cmath>

#include "strategies/autoscaling/policy.h"

// Where Kubernetes overflows and scales the wrong way, these saturate.
namespace rollscale::autoscaling {

__extension__ using Sum = __int128;

inline Milli saturate(Sum value) {
  return static_cast<Milli>(
      std::clamp<Sum>(value, std::numeric_limits<Milli>::min(), std::numeric_limits<Milli>::max()));
}

inline double real(std::int64_t value) {
  return static_cast<double>(value);
}

inline double square(double value) {
  return value * value;
}

inline Count toCount(double pods) {
  return std::isnan(pods) ? 0 : static_cast<Count>(std::clamp(pods, -real(kMaxCount), real(kMaxCount)));
}

inline Count roundUp(double pods) {
  return toCount(std::ceil(pods));
}

}  // namespace rollscale::autoscaling
