#include "strategies/forecast/forecast.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace rollscale::forecast {
namespace {

constexpr Duration kLongestHorizon = std::chrono::minutes(15);
// Samples are late, passes are apart, and a large rise takes a few of them.
constexpr Duration kTimeToReact = std::chrono::seconds(45);
// A clock that goes back by no more than this is waited for.
constexpr Minute kClockSlack = 5;
// Stored in its place, since 0 stands for no forecast.
constexpr double kForecastOfZero = 1e-30;

constexpr double kMissesAtTypicalDemand = 0.04;
constexpr double kLearningStep = 0.003;
constexpr double kMeanSquareMinutes = 1000;
constexpr double kLargestWeight = 8;
// In typical demands. They keep one spike from undoing days of learning or deciding the score.
constexpr double kLargestClueLearned = 2;
constexpr double kLargestErrorScored = 10;

constexpr Minute kReactionWindow = 5;  // the HPA's default for scaling down
constexpr double kMinutesToLearn = 2 * kDay;
constexpr double kScoreMinutes = 3 * kDay;
// Trust is won by a better score and lost by a clearly worse one, so that a tie does not flap.
constexpr double kScoreRatioToStandDown = 1.1;

// How many minutes a forecast covers: the one it is used in, and those until that one's pods are ready.
constexpr Minute leadFor(Duration horizon) {
  const Duration ahead = std::clamp(horizon, Duration{}, kLongestHorizon) + kTimeToReact;
  return 1 + std::chrono::ceil<std::chrono::minutes>(ahead).count();
}
static_assert(leadFor(kLongestHorizon) < kForecastsKept);

bool makesSense(const Learned& learned) {
  const auto within = [](std::span<const double> values, double low, double high) {
    return std::ranges::all_of(values, [&](double value) { return value >= low && value <= high; });
  };
  const Backdrop& backdrop = learned.backdrop;
  return within(learned.weights, -kLargestWeight, kLargestWeight) && within(learned.forecasts, 0, 1e30) &&
         within(std::array{backdrop.typical, learned.minutesScored}, 0, 1e30) &&
         within(learned.meanSquares, 0, 100) && within(backdrop.unlikeness, 0, 100) &&
         within(std::array{backdrop.roughness, learned.reactionMargin, learned.scores.forecast,
                           learned.scores.reaction},
                0, 100);
}

double forecastFrom(const Clues& clues, const PerClue& weights) {
  double demand = clues.level;
  for (std::size_t i = 0; i < kClueCount; ++i) demand += weights[i] * clues.values[i];
  return std::max(demand, 0.0);
}

// The share of forecasts that may fall short. Headroom takes fewer pods at a low level, so more is bought
// there.
double missesAllowedAt(double demand, double typical) {
  return kMissesAtTypicalDemand * std::clamp(demand / typical, 0.1, 10.0);
}

// Up after a miss and a little down otherwise, which balances at the allowed share of misses.
double stepAfter(double expected, double peak, double typical) {
  return kLearningStep * ((peak > expected ? 1 : 0) - missesAllowedAt(expected, typical));
}

double quantileLoss(double expected, double peak, double typical) {
  const double shortfall = std::clamp((peak - expected) / typical, -kLargestErrorScored, kLargestErrorScored);
  const double misses = missesAllowedAt((expected + peak) / 2, typical);
  return shortfall > 0 ? shortfall * (1 - misses) : -shortfall * misses;
}

void adjustWeights(Learned& learned, const Clues& clues, double peak) {
  const double typical = learned.backdrop.typical;
  const double step = stepAfter(forecastFrom(clues, learned.weights), peak, typical);
  const double minutes = std::min(learned.minutesScored, kMeanSquareMinutes);
  for (std::size_t i = 0; i < kClueCount; ++i) {
    const double clue = std::clamp(clues.values[i] / typical, -kLargestClueLearned, kLargestClueLearned);
    learned.meanSquares[i] += (clue * clue - learned.meanSquares[i]) / minutes;
    const double change = step * clue / (std::sqrt(learned.meanSquares[i]) + 0.001);
    learned.weights[i] = std::clamp(learned.weights[i] + change, -kLargestWeight, kLargestWeight);
  }
}

// Reaction gets a margin learned by the same rule, or any forecast with headroom would beat it.
void scoreAgainstReaction(Learned& learned, double forecast, double recentPeak, double peak) {
  const double typical = learned.backdrop.typical;
  const double reaction = recentPeak * (1 + learned.reactionMargin);
  learned.reactionMargin =
      std::clamp(learned.reactionMargin + stepAfter(reaction, peak, typical), 0.0, kLargestWeight);
  const double minutes = std::min(learned.minutesScored, kScoreMinutes);
  learned.scores.forecast += (quantileLoss(forecast, peak, typical) - learned.scores.forecast) / minutes;
  learned.scores.reaction += (quantileLoss(reaction, peak, typical) - learned.scores.reaction) / minutes;
}

void reviewTrust(Learned& learned, Time now) {
  const bool trusted = learned.trustedSince != Time{};
  const double scoreToBeat = learned.scores.reaction * (trusted ? kScoreRatioToStandDown : 1);
  if (learned.minutesScored < kMinutesToLearn || learned.scores.forecast >= scoreToBeat) {
    learned.trustedSince = {};
  } else if (!trusted) {
    learned.trustedSince = now;
  }
}

// Learns from the forecast made at `start`, whose minutes have now all passed.
void learnFromOutcome(Learned& learned, const History& history, Minute start, Minute lead) {
  const double forecast = learned.forecasts[slotOf(start, kForecastsKept)];
  const auto clues = cluesAt(history, learned.backdrop, start, lead);
  const auto recent = stretchOf(history, start - kReactionWindow, kReactionWindow);
  const auto outcome = stretchOf(history, start, lead);
  if (forecast == 0 || !clues || !recent || !outcome) return;
  learned.minutesScored += 1;
  adjustWeights(learned, *clues, outcome->peak);
  scoreAgainstReaction(learned, forecast, recent->peak, outcome->peak);
  // Only now, or the clues that are learned from would already know their outcome.
  updateBackdrop(learned.backdrop, history, start);
}

// Both rings still hold older values for the minutes that time has moved over, in either direction.
void forgetSkippedMinutes(Memory& memory, Minute from, Minute to) {
  const Minute first = std::min(from + 1, to);
  const Minute count = std::max(from, to) - first + 1;
  forgetMinutes(memory.history, first, count);
  for (Minute i = 0; i < (to < from ? kForecastsKept : std::min(count, kForecastsKept)); ++i)
    memory.learned.forecasts[slotOf(first + i, kForecastsKept)] = 0;
}

void openNewMinute(Memory& memory, Minute lead, Time now) {
  Learned& learned = memory.learned;
  if (!makesSense(learned)) learned = {};
  const Minute previous = minuteOf(memory.openMinute);
  const Minute minute = minuteOf(now);
  memory.openMinute = Time(std::chrono::minutes(minute));
  forgetSkippedMinutes(memory, previous, minute);
  if (minute / kHour != previous / kHour) learned.backdrop.typical = typicalDemand(memory.history, minute);

  learnFromOutcome(learned, memory.history, minute - lead, lead);
  reviewTrust(learned, now);
  const auto clues = cluesAt(memory.history, learned.backdrop, minute, lead);
  if (!clues) return;
  learned.forecasts[slotOf(minute, kForecastsKept)] =
      std::max(forecastFrom(*clues, learned.weights), kForecastOfZero);
}

std::optional<double> forecastMadeIn(const Memory& memory, Minute minute) {
  const Minute age = minuteOf(memory.openMinute) - minute;
  const double forecast = memory.learned.forecasts[slotOf(minute, kForecastsKept)];
  if (age < 0 || age >= kForecastsKept || forecast == 0) return std::nullopt;
  return forecast == kForecastOfZero ? 0 : forecast;
}

}  // namespace

void observe(Memory& memory, double demand, Duration horizon, Time now) {
  if (!std::isfinite(demand) || demand < 0) return;
  if (std::ssize(memory.history) != kHistoryMinutes) memory.history = History(kHistoryMinutes, kNotSeen);
  const Minute passed = minuteOf(now) - minuteOf(memory.openMinute);
  if (passed > 0 || passed < -kClockSlack) openNewMinute(memory, leadFor(horizon), now);
  recordDemand(memory.history, minuteOf(memory.openMinute), demand);
}

Outlook predict(const Memory& memory, Duration horizon, Time now) {
  const Learned& learned = memory.learned;
  Outlook outlook;
  outlook.learningLeft = std::chrono::minutes(static_cast<Minute>(kMinutesToLearn));
  if (!makesSense(learned)) return outlook;

  const Minute open = minuteOf(memory.openMinute);
  const Minute passed = minuteOf(now) - open;
  if (passed <= 1 && passed >= -kClockSlack) outlook.demand = forecastMadeIn(memory, open);
  const auto ago = std::chrono::ceil<std::chrono::minutes>(std::clamp(horizon, Duration{}, kLongestHorizon));
  outlook.expectedNow = forecastMadeIn(memory, minuteOf(now) - ago.count());
  outlook.scores = learned.scores;
  outlook.learningLeft -=
      std::chrono::minutes(static_cast<Minute>(std::min(learned.minutesScored, kMinutesToLearn)));
  if (outlook.learningLeft > Duration{}) return outlook;

  outlook.standing = learned.trustedSince == Time{} ? Standing::NoBetterThanReaction : Standing::Trusted;
  if (!outlook.demand) outlook.standing = Standing::NoRecentDemand;
  return outlook;
}

}  // namespace rollscale::forecast
