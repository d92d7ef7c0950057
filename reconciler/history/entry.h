#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <boost/describe/enum.hpp>

#include "strategies/units.h"

namespace rollscale {

// An observer stores its checkpoint this often, so that time without an operator is not taken as observed.
inline constexpr Duration kObserverHeartbeat = std::chrono::minutes(30);

// As of the last decision.
struct Sighting {
  std::optional<Count> readyPods;
  std::optional<Count> usage;  // of the busiest metric, in hundredths of its target
  // With a forecast, in pods needed: what it had expected for this moment, and what came.
  std::optional<Count> forecast;
  std::optional<Count> needed;
  bool operator==(const Sighting&) const = default;
};

// One thing that happened to an Autoscaler. It has the counts that stood after it, so that any stretch of a
// history can be read alone.
struct HistoryEntry {
  enum class Kind : std::uint8_t {
    Scaled,
    OtherWriter,
    Estimated,
    Started,
    Ownership,
    Release,
    Bounds,
    Metrics,
    Trouble,
    Forecast
  };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, Scaled, OtherWriter, Estimated, Started, Ownership, Release, Bounds,
                             Metrics, Trouble, Forecast)
  Time at;
  Kind kind = Kind::Scaled;
  std::optional<Count> from;  // for the first three kinds: the count or the estimate before
  Count replicas = 0;
  std::optional<Count> estimate;  // while it observes
  std::string text;
  Sighting seen;

  bool operator==(const HistoryEntry&) const = default;
};

// What the history last said, so that only changes are entered.
struct Chronicled {
  std::optional<Count> estimate;
  std::string intent;  // the reason for a write that is not known to have landed
  Sighting seen;       // not stored
  // Checksums, or 0 while there is nothing to say.
  Count ownership = 0;
  Count release = 0;
  Count bounds = 0;
  Count failures = 0;
  Count trouble = 0;
  Count forecast = 0;
};

}  // namespace rollscale
