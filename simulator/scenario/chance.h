#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace rollscale::sim {

// Randomness that depends only on what it is asked about, never on the order of the questions, so every
// policy meets the same world. The mixing is SplitMix64's.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : state_(seed) {}

  [[nodiscard]] Chance of(std::uint64_t subject) const {
    std::uint64_t mixed = state_ + ((subject + 1) * 0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return Chance(mixed ^ (mixed >> 31));
  }

  [[nodiscard]] Chance of(std::string_view subject) const {
    Chance chance = of(subject.size());
    for (const char letter : subject) chance = chance.of(static_cast<unsigned char>(letter));
    return chance;
  }

  // Above 0, and at most 1.
  [[nodiscard]] double uniform() const { return std::ldexp(static_cast<double>((state_ >> 11) + 1), -53); }

  [[nodiscard]] double logNormal(double spread) const {
    if (spread == 0) return 1;
    return std::exp(spread * std::sqrt(-2 * std::log(of(0).uniform())) *
                    std::cos(2 * std::numbers::pi * of(1).uniform()));
  }

 private:
  std::uint64_t state_;
};

}  // namespace rollscale::sim
