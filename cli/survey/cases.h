#pragma once

#include <array>

#include "cli/output.h"
#include "cli/survey/subject.h"

// What cannot be read from a cluster is assumed in three ways, and a survey plays each.
namespace rollscale::cli {

struct Case {
  std::string_view name;
  double idleCpu = 0;     // as parts of the target
  double warmUpCpu = 0;   // when a pod starts
  double loadFactor = 1;  // from a third of the way through the release
  Duration openPause{};
};

inline constexpr std::array kCases{
    Case{.name = "steady", .idleCpu = 0.1, .openPause = std::chrono::minutes(3)},
    Case{.name = "warming", .idleCpu = 0.3, .warmUpCpu = 2, .openPause = std::chrono::minutes(10)},
    Case{.name = "rising", .idleCpu = 0.2, .loadFactor = 2, .openPause = std::chrono::minutes(5)}};

// One release of the subject under both calculations, as a scenario file that needs no other. Throws
// InputError.
boost::json::value scenarioFor(const Subject& subject, const Case& assumed);
// Sentences, on all subjects.
Lines commonAssumptions();
// Clauses, on what is missing or changed for this one.
Lines assumptionsFor(const Subject& subject);

}  // namespace rollscale::cli
