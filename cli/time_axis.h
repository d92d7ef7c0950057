#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "strategies/units.h"

namespace rollscale::cli {

// Such as 45s, 5m20s, 1h5m or 2d3h.
std::string formatElapsed(Duration elapsed);
// With the name of the local zone.
std::string formatLocally(Time time);

// A stretch of time, and the way in which its moments are written.
struct TimeAxis {
  enum class Style : std::uint8_t { Elapsed, Utc, Local };
  struct Tick {
    Time at;
    std::string label;
  };
  Time from;
  Time to;
  Style style = Style::Elapsed;

  // From 0 to 1.
  [[nodiscard]] double positionOf(Time time) const;
  [[nodiscard]] std::string format(Time time) const;
  // A few round moments.
  [[nodiscard]] std::vector<Tick> ticks() const;
};

}  // namespace rollscale::cli
