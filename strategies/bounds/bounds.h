#pragma once

#include <cstdint>
#include <span>

#include "strategies/bounds/overrides.h"
#include "strategies/bounds/signals.h"

namespace rollscale::bounds {

enum class Origin : std::uint8_t {
  Spec,
  Pools,
  Lender,
  Schedule,
  Pin,
  Fallback,
  Idleness,  // a maximum of 0
  // The rest say why a workload that may sleep needs pods.
  Demand,
  RecentDemand,
  Release,
  Blindness,
  ScaleDownDisabled,
  NothingToWakeIt,
};

struct Bound {
  Count replicas = 0;
  Origin origin = Origin::Spec;
  std::size_t schedule = 0;
};

struct Change {
  enum class Kind : std::uint8_t { ScheduleStarts, ScheduleEnds, PinExpires };
  Time at;
  Kind kind = Kind::PinExpires;
  std::size_t schedule = 0;
};

struct Bounds {
  Bound minimum;
  Bound maximum;
  // As the spec, the schedules, the fallback and the pin would have them.
  Bound askedMinimum;
  Bound askedMaximum;
  // A higher maximum has ended, and a count up to this comes down by the policies instead of at once.
  Count tolerated = 0;
  // The same for a higher minimum, which goes into the scale-down window.
  std::optional<Count> lapsedMinimum;
  std::vector<Change> schedulesOn;  // with their ends
  bool pinned = false;
  std::optional<Time> fallsBackSince;  // when the metric first failed
  std::optional<Time> sleepsAt;
  std::optional<Change> next;
};

struct Idleness {
  Time since;
  Time lastSeen;
};

struct Memory {
  Count floor = 0;               // the last minimum, if it was only for a time
  std::optional<Count> ceiling;  // what is left of such a maximum
  std::optional<Time> failingSince;
  std::optional<Idleness> idle;
  Agenda agenda;  // not stored
};

Limits limitsOf(std::span<const pools::Pool> pools);
// The bounds on the total that apply, and where each comes from. Schedules override the spec, and a pin all
// else, within what the pools and a lender allow.
Bounds effectiveBounds(const autoscaling::Policy& policy, const Overrides& overrides,
                       std::span<const pools::Pool> pools, const Signals& signals, Memory& memory, Time now);
// No count above this can be one of ours.
Count highestCount(const autoscaling::Policy& policy, const Overrides& overrides, const Memory& memory);

}  // namespace rollscale::bounds
