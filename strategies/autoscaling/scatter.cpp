#include "strategies/autoscaling/scatter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::autoscaling {
namespace {

constexpr std::size_t kPodsRemembered = 16;
constexpr double kKeptEachScrape = 0.95;
// It weighs as much as one difference between pods.
constexpr double kUsualScatter = 0.1;
// Differences between nearly idle pods are not magnified beyond this level.
constexpr double kLowestLevel = 0.05;

}  // namespace

void Scatter::Fading::add(std::span<const double> values) {
  if (values.empty()) return;
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (const double value : values) squares += (value - mean) * (value - mean);
  degrees += count - 1;
}

void Scatter::learn(std::span<const Cohort> cohorts) {
  for (Fading* each : {&between, &drift})
    *each = {.squares = each->squares * kKeptEachScrape, .degrees = each->degrees * kKeptEachScrape};
  std::vector<PodLevel> remembered;
  for (const Cohort& cohort : cohorts) {
    const double scale = std::max(cohort.level(), kLowestLevel);
    std::vector<double> parts;
    std::vector<double> changes;
    for (const PodLevel& pod : cohort.pods) {
      parts.push_back(pod.level / scale);
      const auto before = std::ranges::find(last, pod.name, &PodLevel::name);
      if (before != last.end()) changes.push_back(parts.back() - before->level);
      if (remembered.size() < kPodsRemembered && cohort.pods.size() > 1)
        remembered.push_back({.name = pod.name, .level = parts.back()});
    }
    between.add(parts);
    drift.add(changes);
  }
  last = std::move(remembered);
}

double Scatter::noise() const {
  const double spread = (between.squares + square(kUsualScatter)) / (between.degrees + 1);
  return std::sqrt(((drift.squares / 2) + spread) / (drift.degrees + 1));
}

// Skew is drawn once for each pod, so more scrapes of the same few pods do not make it better known.
double Scatter::skew() const {
  const double seen = std::max((between.squares / std::max(between.degrees, 1.0)) - square(noise()), 0.0);
  const double pods = std::max(static_cast<double>(last.size()) - 1, 0.0);
  return std::sqrt(((seen * pods) + square(kUsualScatter)) / (pods + 1));
}

}  // namespace rollscale::autoscaling
