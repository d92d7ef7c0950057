#include "cli/survey/gain.h"

#include <atomic>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "cli/parallel.h"
#include "cli/time_axis.h"
#include "simulator/scenario/scenario_format.h"
#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::cli {
namespace {

using autoscaling::real;

// Noise alone moves a result by about this part of the HPA's pod-hours.
constexpr double kLeastGain = 0.03;

Count peakCount(const sim::Outcome& outcome) {
  return std::ranges::max(outcome.frames, {}, &sim::Frame::replicas).replicas;
}

// It goes by way of the file that --scenario prints, so `simulate` gives the same figures.
Played playCase(const Subject& subject, const Case& assumed) {
  const sim::Scenario scenario =
      sim::readScenario({"its scenario", boost::json::serialize(scenarioFor(subject, assumed))}, "");
  const sim::Outcome stock = play(scenario, scenario.contenders[0]);
  const sim::Outcome ours = play(scenario, scenario.contenders[1]);
  return {.stock = stock.summary,
          .ours = ours.summary,
          .stockPeak = peakCount(stock),
          .ourPeak = peakCount(ours)};
}

double podHoursSaved(const Played& played) {
  return played.stock.podHours - played.ours.podHours;
}

double minutesSaved(const Played& played) {
  return minutesIn(played.stock.overloaded - played.ours.overloaded);
}

Saving savingOver(const std::vector<Played>& cases, double (*saved)(const Played&)) {
  Saving saving{.least = saved(cases[0]), .most = saved(cases[0])};
  for (const Played& played : cases) {
    saving = {.mean = saving.mean + (saved(played) / real(std::ssize(cases))),
              .least = std::min(saving.least, saved(played)),
              .most = std::max(saving.most, saved(played))};
  }
  return saving;
}

double scoreOf(double podHours, double minutes, Count replicas) {
  return podHours + (minutes / 60 * real(replicas));
}

std::string_view whatMisleadsTheHpa(const Gain& gain, const Case& assumed, Count peak) {
  const Subject& subject = gain.subject;
  const Count riseAtRest = gain.cases[0].stockPeak - subject.replicas;
  if (assumed.warmUpCpu > 0 && subject.cpu && 2 * riseAtRest < peak - subject.replicas)
    return "it takes idle and warming pods for demand";
  if (subject.memory && (!subject.cpu || subject.memory->ratio > subject.cpu->ratio))
    return "it takes the memory of a release's extra pods for demand";
  return k8s::Field(subject.strategy)["canary"]["trafficRouting"]
             ? "it counts the canary's pods on top of stable's"
             : "it counts both revisions' pods";
}

// By the case that does most to bear the verdict out.
std::string explainVerdict(const Gain& gain) {
  const Subject& subject = gain.subject;
  if (gain.verdict == Gain::Verdict::NoGain) {
    const bool stays = std::ranges::all_of(gain.cases, [&](const Played& each) {
      return std::max(each.stockPeak, each.ourPeak) <= subject.minReplicas;
    });
    return stays ? "it stays at minReplicas under both" : "over the three cases, both come to about the same";
  }
  const double sign = gain.verdict == Gain::Verdict::Gain ? 1 : -1;
  const auto telling = std::ranges::max_element(gain.cases, {}, [&](const Played& each) {
    return sign * scoreOf(podHoursSaved(each), minutesSaved(each), subject.replicas);
  });
  const Case& assumed = kCases.at(static_cast<std::size_t>(telling - gain.cases.begin()));
  if (sign * podHoursSaved(*telling) < sign * scoreOf(0, minutesSaved(*telling), subject.replicas)) {
    return fmt::format("when {}, it is overloaded for {} under the HPA, and {} under rollscale", assumed.name,
                       formatElapsed(telling->stock.overloaded), formatElapsed(telling->ours.overloaded));
  }
  if (telling->stockPeak == telling->ourPeak)
    return fmt::format("when {}, {} keeps {} replicas for longer", assumed.name,
                       sign > 0 ? "the HPA" : "rollscale", telling->ourPeak);
  const std::string counts = fmt::format("when {}, the HPA reaches {} and rollscale {}", assumed.name,
                                         telling->stockPeak, telling->ourPeak);
  return telling->stockPeak > telling->ourPeak && sign > 0
             ? fmt::format("{}, as {}", counts, whatMisleadsTheHpa(gain, assumed, telling->stockPeak))
             : counts;
}

void judge(Gain& gain, std::atomic<std::size_t>& casesPlayed) try {
  const Subject& subject = gain.subject;
  if (!subject.obstacle.empty()) {
    gain.verdict = subject.cannotGain ? Gain::Verdict::NoGain : Gain::Verdict::Unknown;
    gain.reason = subject.obstacle;
    return;
  }
  for (const Case& assumed : kCases) {
    gain.stockPodHours += gain.cases.emplace_back(playCase(subject, assumed)).stock.podHours / kCases.size();
    ++casesPlayed;
  }
  gain.podHours = savingOver(gain.cases, podHoursSaved);
  gain.overloadedMinutes = savingOver(gain.cases, minutesSaved);
  gain.score = scoreOf(gain.podHours.mean, gain.overloadedMinutes.mean, subject.replicas);
  gain.verdict = gain.score > 0 ? Gain::Verdict::Gain : Gain::Verdict::Loss;
  if (std::abs(gain.score) <= kLeastGain * gain.stockPodHours) gain.verdict = Gain::Verdict::NoGain;
  gain.reason = explainVerdict(gain);
} catch (const std::exception& error) {
  gain.cases.clear();
  gain.reason = error.what();
}

}  // namespace

std::vector<Gain> rankGains(std::vector<Subject> subjects, const std::function<void(double)>& onProgress) {
  std::vector<Gain> gains;
  gains.reserve(subjects.size());
  // The largest go first, so that no core is left with one of them at the end.
  std::ranges::sort(subjects, std::greater(), &Subject::replicas);
  for (Subject& subject : subjects) gains.push_back({.subject = std::move(subject)});
  std::atomic<std::size_t> casesPlayed = 0;
  const double cases =
      real(std::ranges::count_if(gains, [](const Gain& gain) { return gain.subject.obstacle.empty(); })) *
      kCases.size();
  forEachInParallel(
      gains.size(), [&](std::size_t index) { judge(gains[index], casesPlayed); },
      [&] { onProgress(static_cast<double>(casesPlayed) / std::max(cases, 1.0)); });
  std::ranges::sort(gains, {}, [](const Gain& gain) {
    return std::tuple(gain.verdict == Gain::Verdict::Unknown, -gain.score, gain.subject.key);
  });
  return gains;
}

}  // namespace rollscale::cli
