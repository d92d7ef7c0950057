#include "strategies/autoscaling/belief.h"

#include <algorithm>
#include <cmath>

namespace rollscale::autoscaling {
namespace {

double covarianceOf(const Belief& belief, const Terms& left, const Terms& right) {
  double sum = 0;
  for (const auto& [row, rowWeight] : left) {
    for (const auto& [column, columnWeight] : right)
      sum += rowWeight * columnWeight * belief.covariance[(row * belief.mean.size()) + column];
  }
  return sum;
}

// How each unknown varies with a sum.
std::vector<double> pullOf(const Belief& belief, const Terms& terms) {
  const std::size_t size = belief.mean.size();
  std::vector<double> pull(size);
  for (std::size_t row = 0; row < size; ++row) {
    for (const auto& [column, weight] : terms) pull[row] += weight * belief.covariance[(row * size) + column];
  }
  return pull;
}

}  // namespace

void addTerms(const Terms& terms, double factor, Terms& sum) {
  for (const auto& [position, weight] : terms) {
    const auto known = std::ranges::find(sum, position, &Terms::value_type::first);
    (known == sum.end() ? sum.emplace_back(position, 0) : *known).second += factor * weight;
  }
}

std::vector<Terms> unchanged(std::size_t unknowns) {
  std::vector<Terms> sums(unknowns);
  for (std::size_t position = 0; position < unknowns; ++position) sums[position] = {{position, 1}};
  return sums;
}

double Guess::shifted(double deviations) const {
  return mean + (deviations * std::sqrt(variance));
}

Belief Belief::zero(std::size_t unknowns) {
  return {.mean = std::vector<double>(unknowns), .covariance = std::vector<double>(unknowns * unknowns)};
}

Guess Belief::of(const Terms& terms) const {
  Guess guess{.variance = std::max(covarianceOf(*this, terms, terms), 0.0)};
  for (const auto& [position, weight] : terms) guess.mean += weight * mean[position];
  return guess;
}

double Belief::observe(const Terms& terms, Guess measured) {
  const Guess expected = of(terms);
  const double variance = expected.variance + measured.variance;
  const double surprise = measured.mean - expected.mean;
  const std::vector<double> pull = pullOf(*this, terms);
  for (std::size_t row = 0; row < mean.size(); ++row) {
    mean[row] += pull[row] * surprise / variance;
    for (std::size_t column = 0; column < mean.size(); ++column)
      covariance[(row * mean.size()) + column] -= pull[row] * pull[column] / variance;
  }
  return -((surprise * surprise / variance) + std::log(variance)) / 2;
}

// The bound is no new evidence, so nothing becomes more certain by it.
double Belief::keepNonNegative(std::size_t position) {
  if (mean[position] >= 0) return 0;
  const Guess before = of({{position, 1}});
  const double step = before.variance > 0 ? -before.mean / before.variance : 0;
  const std::vector<double> pull = pullOf(*this, {{position, 1}});
  for (std::size_t row = 0; row < mean.size(); ++row) mean[row] += pull[row] * step;
  mean[position] = 0;
  return step * before.mean / 2;
}

void Belief::loosen(const Terms& direction) {
  for (const auto& [row, rowWeight] : direction) {
    for (const auto& [column, columnWeight] : direction)
      covariance[(row * mean.size()) + column] += rowWeight * columnWeight;
  }
}

void Belief::stretch(std::size_t position, double factor) {
  for (std::size_t other = 0; other < mean.size(); ++other) {
    covariance[(position * mean.size()) + other] *= factor;
    covariance[(other * mean.size()) + position] *= factor;
  }
}

void Belief::forget(std::size_t position) {
  mean[position] = 0;
  for (std::size_t other = 0; other < mean.size(); ++other)
    covariance[(position * mean.size()) + other] = covariance[(other * mean.size()) + position] = 0;
}

Belief Belief::transformed(std::span<const Terms> sums) const {
  Belief next;
  next.mean.reserve(sums.size());
  next.covariance.reserve(sums.size() * sums.size());
  for (const Terms& row : sums) {
    next.mean.push_back(of(row).mean);
    for (const Terms& column : sums) next.covariance.push_back(covarianceOf(*this, row, column));
  }
  return next;
}

Belief blend(std::span<const std::pair<Belief, double>> alternatives) {
  const double best = std::ranges::max_element(alternatives, {}, &std::pair<Belief, double>::second)->second;
  double total = 0;
  for (const auto& [belief, odds] : alternatives) total += std::exp(odds - best);
  const std::size_t size = alternatives[0].first.mean.size();
  Belief blended = Belief::zero(size);
  for (const auto& [belief, odds] : alternatives) {
    const double chance = std::exp(odds - best) / total;
    for (std::size_t row = 0; row < size; ++row) blended.mean[row] += chance * belief.mean[row];
  }
  for (const auto& [belief, odds] : alternatives) {
    const double chance = std::exp(odds - best) / total;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = 0; column < size; ++column) {
        const double apart =
            (belief.mean[row] - blended.mean[row]) * (belief.mean[column] - blended.mean[column]);
        blended.covariance[(row * size) + column] +=
            chance * (belief.covariance[(row * size) + column] + apart);
      }
    }
  }
  return blended;
}

}  // namespace rollscale::autoscaling
