#include "tests/benchmark/figures.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace rollscale::benchmark {

double secondsBetween(Instant from, Instant to) {
  return std::chrono::duration<double>(to - from).count();
}

double secondsSince(Instant start) {
  return secondsBetween(start, std::chrono::steady_clock::now());
}

double percentile(std::vector<double> values, double part) {
  std::ranges::sort(values);
  const double place = part * static_cast<double>(values.size() - 1);
  return std::lerp(values.at(static_cast<std::size_t>(std::floor(place))),
                   values.at(static_cast<std::size_t>(std::ceil(place))), place - std::floor(place));
}

void Figures::note(const std::string& measure, const std::string& subject, double value) {
  values_[{measure, subject}].push_back(value);
  fmt::print(stderr, "{}: {}: {:.5g}\n", subject, measure, value);
}

void Figures::print() const {
  for (const auto& [what, values] : values_) {
    fmt::print("| {} | {} | {:.5g} | {:.5g} to {:.5g} | {} runs |\n", what.first, what.second,
               percentile(values, 0.5), percentile(values, 0), percentile(values, 1), values.size());
  }
}

}  // namespace rollscale::benchmark
