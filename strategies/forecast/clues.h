#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "strategies/forecast/history.h"

namespace rollscale::forecast {

inline constexpr std::size_t kEarlierDays = 7;

// What changes slowly, and gives the clues their scale.
struct Backdrop {
  double typical = 0;                             // demand on an ordinary day; the rest are shares of it
  double roughness = 0;                           // how far demand has lately moved from minute to minute
  std::array<double, kEarlierDays> unlikeness{};  // how far it has lately been from 1, 2, ... days before
};

// Each is an amount of demand by which the coming peak may pass the present level.
enum Clue : std::uint8_t {
  kLastMinute,
  kMeanOfLastHour,
  kPeakOfLastHour,
  kTypicalLevel,
  kRoughness,
  kRiseOnSimilarDays,
  kPeakOnTwoDays,
  kRiseYesterday,
  kRiseLastWeek,
  kClueCount,
};
using PerClue = std::array<double, kClueCount>;

struct Clues {
  double level = 0;
  PerClue values{};
};

// What the minutes before `start` say of the `lead` minutes from it on. Nothing without a present level and
// a typical demand.
std::optional<Clues> cluesAt(const History& history, const Backdrop& backdrop, Minute start, Minute lead);

// Takes in one minute. Needs a typical demand.
void updateBackdrop(Backdrop& backdrop, const History& history, Minute minute);

}  // namespace rollscale::forecast
