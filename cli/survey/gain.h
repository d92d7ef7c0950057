#pragma once

#include <functional>

#include "cli/survey/cases.h"
#include "simulator/scenario/run.h"

namespace rollscale::cli {

struct Played {
  sim::Summary stock;
  sim::Summary ours;
  Count stockPeak = 0;  // of the count, which leaves out a release's extra pods
  Count ourPeak = 0;
};

// Over the cases. Above 0 is in rollscale's favour.
struct Saving {
  double mean = 0;
  double least = 0;
  double most = 0;
};

// What one workload would gain.
struct Gain {
  enum class Verdict : std::uint8_t { Gain, NoGain, Loss, Unknown };
  BOOST_DESCRIBE_NESTED_ENUM(Verdict, Gain, NoGain, Loss, Unknown)
  Subject subject;
  std::vector<Played> cases;  // parallel to kCases, or empty
  Saving podHours;
  Saving overloadedMinutes;
  double stockPodHours = 0;
  double score = 0;  // both savings as pod-hours
  Verdict verdict = Verdict::Unknown;
  std::string reason;
};

// Largest first. It uses every core, and calls `onProgress` on this thread with the fraction that is done.
std::vector<Gain> rankGains(std::vector<Subject> subjects, const std::function<void(double)>& onProgress);

}  // namespace rollscale::cli
