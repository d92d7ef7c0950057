#pragma once

#include <functional>

#include "simulator/scenario/sketch.h"

namespace rollscale::cli {

struct Candidate {
  boost::json::value autoscaler;  // as it is played
  boost::json::value manifest;    // as the user would apply it
  sim::Cost earlier;
  sim::Cost later;
};

struct Tuning {
  Duration from{};
  Duration split{};  // policies are chosen on what comes before, and judged on the rest
  Duration until{};
  std::optional<double> budget;  // as a share of the time
  std::vector<std::string> assumptions;
  std::size_t tried = 0;
  Candidate present;
  std::vector<Candidate> curve;  // cheapest first; no policy tried beats one of them on both counts
  Candidate recommended;         // one of the curve's, which may be the present one
  bool meetsBudget = true;
  // The later days, as `simulate` plays them.
  sim::Cost presentSimulated;
  sim::Cost recommendedSimulated;
};

// Without a budget, it looks for the most even gain on the present policy in both cost and overload. The
// result does not depend on the number of cores. Throws InputError.
Tuning tunePolicy(const sim::Scenario& scenario, const sim::Contender& present, std::optional<double> budget,
                  const std::function<void(double)>& onProgress);

}  // namespace rollscale::cli
