#include "strategies/bounds/schedule.h"

#include <algorithm>

namespace rollscale::bounds {
namespace {

// No zone's daylight saving is longer.
constexpr Duration kLongestJump = std::chrono::hours(3);
// Where each end is also a start, the window is cut here, and found again then.
constexpr int kMostJoined = 2000;
constexpr std::chrono::days kLongestJoined(366);

cctz::time_zone::civil_lookup lookUp(LocalTime local, const cctz::time_zone& zone) {
  return zone.lookup(cctz::civil_second(1970) +
                     std::chrono::floor<std::chrono::seconds>(local).time_since_epoch().count());
}

Time firstReached(LocalTime local, const cctz::time_zone& zone) {
  const auto found = lookUp(local, zone);
  return found.kind == cctz::time_zone::civil_lookup::SKIPPED ? found.trans : found.pre;
}

Window recurringWindowAt(const Recurrence& rule, Time time) {
  const LocalMinute earlier = localMinuteOf(time - kLongestJump, rule.zone);
  for (LocalMinute start = rule.start.atOrBefore(earlier);;) {
    LocalMinute end = rule.end.after(start);
    for (int joined = 0; rule.start.matches(end) && joined < kMostJoined && end < earlier + kLongestJoined;
         ++joined)
      end = rule.end.after(end);
    if (const Window window = windowBetween(start, end, rule.zone); window.until > time) return window;
    start = rule.start.after(end - std::chrono::minutes(1));
  }
}

}  // namespace

LocalMinute localMinuteOf(Time time, const cctz::time_zone& zone) {
  const cctz::civil_minute local(zone.lookup(std::chrono::floor<std::chrono::seconds>(time)).cs);
  return LocalMinute(std::chrono::minutes(local - cctz::civil_minute(1970)));
}

bool isIrregular(LocalTime local, const cctz::time_zone& zone) {
  return lookUp(local, zone).kind != cctz::time_zone::civil_lookup::UNIQUE;
}

Window windowBetween(LocalTime start, LocalTime end, const cctz::time_zone& zone) {
  const Time from = firstReached(start, zone);
  const Time until = firstReached(end, zone);
  return {.from = from, .until = until == from ? from + (end - start) : until};
}

std::optional<Window> windowAt(const Schedule& schedule, Time time) {
  if (const auto* rule = std::get_if<Recurrence>(&schedule.when)) return recurringWindowAt(*rule, time);
  const Window once = std::get<Window>(schedule.when);
  return once.until > time ? std::optional(once) : std::nullopt;
}

void Agenda::advance(std::span<const Schedule> schedules, Time now) {
  if (valid.from <= now && now < valid.until && windows.size() == schedules.size()) return;
  valid = {.from = now, .until = Time::max()};
  windows.clear();
  for (const Schedule& schedule : schedules) {
    if (const std::optional<Window> window = windows.emplace_back(windowAt(schedule, now)))
      valid.until = std::min(valid.until, window->until);
  }
}

}  // namespace rollscale::bounds
