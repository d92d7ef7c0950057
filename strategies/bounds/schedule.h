#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <cctz/time_zone.h>

#include "strategies/bounds/cron.h"
#include "strategies/units.h"

namespace rollscale::bounds {

using LocalTime = std::chrono::local_time<Duration>;

struct Window {
  Time from;
  Time until;  // exclusive
};

// It is on from each start until the first end after that.
struct Recurrence {
  Cron start;
  Cron end;
  cctz::time_zone zone;
};

struct Schedule {
  std::string name;
  std::variant<Window, Recurrence> when;
  std::optional<Count> minReplicas;
  std::optional<Count> maxReplicas;
};

LocalMinute localMinuteOf(Time time, const cctz::time_zone& zone);
// Whether daylight saving skips or repeats it.
bool isIrregular(LocalTime local, const cctz::time_zone& zone);
// Each end falls when the clock first reaches or passes it. A window that the clock skips altogether runs
// from the jump, for its usual length.
Window windowBetween(LocalTime start, LocalTime end, const cctz::time_zone& zone);
// The window that `time` is in, or else the next.
std::optional<Window> windowAt(const Schedule& schedule, Time time);

// Each schedule's present or next window, which stays the same until one of them ends.
struct Agenda {
  Window valid;
  std::vector<std::optional<Window>> windows;

  void advance(std::span<const Schedule> schedules, Time now);
  [[nodiscard]] bool isOn(std::size_t schedule, Time now) const {
    return windows[schedule] && windows[schedule]->from <= now;
  }
};

}  // namespace rollscale::bounds
