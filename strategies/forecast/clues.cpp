#include "strategies/forecast/clues.h"

#include <algorithm>
#include <cmath>

namespace rollscale::forecast {
namespace {

constexpr Minute kLevelMinutes = 2;
constexpr double kRoughnessMinutes = 60;
constexpr double kUnlikenessMinutes = 120;
// Keeps a day that matches by chance from silencing the others.
constexpr double kLeastUnlikeness = 0.01;

constexpr Minute sameTimeEarlier(Minute minute, std::size_t day) {
  return minute - static_cast<Minute>(day + 1) * kDay;
}

struct EarlierDay {
  double level = 0;
  double peak = 0;
  double likeness = 0;  // zero where the history has a gap
};

void addCluesOfEarlierDays(const History& history, const Backdrop& backdrop, Minute start, Minute lead,
                           Clues& clues) {
  std::array<EarlierDay, kEarlierDays> days{};
  double highest = 0;
  double secondHighest = 0;
  for (std::size_t day = 0; day < kEarlierDays; ++day) {
    const Minute then = sameTimeEarlier(start, day);
    const auto before = stretchOf(history, then - kLevelMinutes, kLevelMinutes);
    const auto after = stretchOf(history, then, lead);
    if (!before || !after) continue;
    const double unlikeness = backdrop.unlikeness[day] + kLeastUnlikeness;
    days[day] = {
        .level = before->mean, .peak = after->peak, .likeness = 1 / (unlikeness * unlikeness * unlikeness)};
    secondHighest = std::max(secondHighest, std::min(highest, after->peak));
    highest = std::max(highest, after->peak);
  }

  // What happened on one day only may never happen again, so it counts for little.
  const double credible = std::max(secondHighest, clues.level) + backdrop.typical;
  double rises = 0;
  double likeness = 0;
  for (EarlierDay& day : days) {
    day.level = std::min(day.level, credible);
    day.peak = std::min(day.peak, credible);
    rises += day.likeness * (day.peak - day.level);
    likeness += day.likeness;
  }
  // The end of an outage is a rise too, but to no more than the present level.
  const auto riseStillToCome = [&](const EarlierDay& day) {
    return std::max(0.0, day.peak - std::max(day.level, clues.level));
  };
  clues.values[kRiseOnSimilarDays] = likeness > 0 ? rises / likeness : 0;
  clues.values[kPeakOnTwoDays] = std::max(0.0, secondHighest - clues.level);
  clues.values[kRiseYesterday] = riseStillToCome(days.front());
  clues.values[kRiseLastWeek] = riseStillToCome(days.back());
}

}  // namespace

std::optional<Clues> cluesAt(const History& history, const Backdrop& backdrop, Minute start, Minute lead) {
  const auto present = stretchOf(history, start - kLevelMinutes, kLevelMinutes);
  if (!present || backdrop.typical <= 0) return std::nullopt;
  const Stretch hour = stretchOf(history, start - kHour, kHour).value_or(*present);

  Clues clues{.level = present->mean};
  clues.values[kLastMinute] = stretchOf(history, start - 1, 1).value_or(*present).mean - clues.level;
  // Bounded, so that a spike does not hold its pods for an hour.
  clues.values[kMeanOfLastHour] = std::min(hour.mean - clues.level, backdrop.typical);
  clues.values[kPeakOfLastHour] = std::min(hour.peak - clues.level, backdrop.typical);
  clues.values[kTypicalLevel] = backdrop.typical - clues.level;
  clues.values[kRoughness] = backdrop.roughness * backdrop.typical;
  addCluesOfEarlierDays(history, backdrop, start, lead, clues);
  return clues;
}

void updateBackdrop(Backdrop& backdrop, const History& history, Minute minute) {
  const auto seen = stretchOf(history, minute, 1);
  if (!seen) return;
  const auto averageIn = [&](double& distance, const std::optional<Stretch>& other, double minutes) {
    if (!other) return;
    distance += (std::min(1.0, std::abs(seen->mean - other->mean) / backdrop.typical) - distance) / minutes;
  };
  averageIn(backdrop.roughness, stretchOf(history, minute - kLevelMinutes, kLevelMinutes), kRoughnessMinutes);
  for (std::size_t day = 0; day < kEarlierDays; ++day)
    averageIn(backdrop.unlikeness[day], stretchOf(history, sameTimeEarlier(minute, day), 1),
              kUnlikenessMinutes);
}

}  // namespace rollscale::forecast
