#pragma once

#include "cli/survey/subject.h"

namespace rollscale::cli {

inline constexpr Duration kLongestPauses = std::chrono::hours(1);

// A subject's strategy, changed so that a release ends without anyone's help.
struct ReleasePlan {
  boost::json::value strategy;
  Duration length{};         // about how long it takes
  bool isShortened = false;  // its pauses are longer than kLongestPauses together
};

// Throws InputError.
ReleasePlan planRelease(const Subject& subject, Duration startUp, Duration openPause);

}  // namespace rollscale::cli
