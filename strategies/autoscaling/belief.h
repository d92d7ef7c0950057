#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

namespace rollscale::autoscaling {

// A weighted sum of a Belief's unknowns, as pairs of position and weight.
using Terms = boost::container::small_vector<std::pair<std::size_t, double>, 8>;

void addTerms(const Terms& terms, double factor, Terms& sum);
// Each of this many unknowns by itself.
std::vector<Terms> unchanged(std::size_t unknowns);

struct Guess {
  double mean = 0;
  double variance = 0;

  // The mean, moved by this many standard deviations.
  [[nodiscard]] double shifted(double deviations) const;
};

// What a Kalman filter knows of a few unknowns: their likeliest values, and how far and how jointly they may
// be off.
struct Belief {
  std::vector<double> mean;
  std::vector<double> covariance;  // row by row

  static Belief zero(std::size_t unknowns);

  [[nodiscard]] Guess of(const Terms& terms) const;
  // Takes in a measurement of a sum. Returns the logarithm of how likely it was, less a constant.
  double observe(const Terms& terms, Guess measured);
  // Moves to the nearest values at which this unknown is not below zero. Returns the same, for that.
  double keepNonNegative(std::size_t position);
  // Allows that the unknowns have moved together, by about their weights.
  void loosen(const Terms& direction);
  // Multiplies how far an unknown may be off, and leaves its likeliest value.
  void stretch(std::size_t position, double factor);
  // Takes an unknown to be exactly 0.
  void forget(std::size_t position);
  // The belief in new unknowns, each a sum of these.
  [[nodiscard]] Belief transformed(std::span<const Terms> sums) const;
};

// The one belief nearest to several, each with the logarithm of its odds.
Belief blend(std::span<const std::pair<Belief, double>> alternatives);

}  // namespace rollscale::autoscaling
