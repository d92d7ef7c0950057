#include "cli/time_axis.h"

#include <algorithm>

#include <fmt/chrono.h>

namespace rollscale::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr int kMostIntervals = 6;

std::tm calendarOf(Time time, TimeAxis::Style style) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  return style == TimeAxis::Style::Local ? fmt::localtime(seconds) : fmt::gmtime(seconds);
}

Duration stepFor(Duration length) {
  for (const int minutes : {1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440, 2880, 7200, 14400, 43200}) {
    if (std::chrono::minutes(minutes) * kMostIntervals >= length) return std::chrono::minutes(minutes);
  }
  return std::chrono::ceil<days>(length / kMostIntervals);
}

}  // namespace

std::string formatElapsed(Duration elapsed) {
  std::string text;
  for (const auto& [unit, letter] :
       {std::pair<Duration, char>(days(1), 'd'), {1h, 'h'}, {1min, 'm'}, {1s, 's'}}) {
    if (elapsed >= unit) text += fmt::format("{}{}", elapsed / unit, letter);
    elapsed %= unit;
  }
  return text.empty() ? "0s" : text;
}

std::string formatLocally(Time time) {
  return fmt::format("{:%F %T %Z}", calendarOf(time, TimeAxis::Style::Local));
}

double TimeAxis::positionOf(Time time) const {
  return to > from ? std::clamp(std::chrono::duration<double>(time - from) / (to - from), 0.0, 1.0) : 0;
}

std::string TimeAxis::format(Time time) const {
  if (style == Style::Elapsed) return formatElapsed(time - from);
  return style == Style::Local ? formatLocally(time) : fmt::format("{:%F %T} UTC", calendarOf(time, style));
}

std::vector<TimeAxis::Tick> TimeAxis::ticks() const {
  const Duration step = stepFor(to - from);
  const Duration unit = std::min<Duration>(step, days(1));
  const Duration onTheClock =
      from.time_since_epoch() + std::chrono::seconds(calendarOf(from, style).tm_gmtoff);
  std::vector<Tick> all;
  for (Time at = style == Style::Elapsed ? from : from + ((unit - (onTheClock % unit)) % unit); at <= to;
       at += step) {
    const std::tm calendar = calendarOf(at, style);
    const bool beginsDay = step >= days(1) || (calendar.tm_hour == 0 && calendar.tm_min == 0);
    const std::string moment = beginsDay ? fmt::format("{:%b %d}", calendar) : fmt::format("{:%R}", calendar);
    all.push_back({.at = at, .label = style == Style::Elapsed ? format(at) : moment});
  }
  return all;
}

}  // namespace rollscale::cli
