#pragma once

#include <string>
#include <vector>

#include "cli/output.h"
#include "simulator/scenario/run.h"

namespace rollscale::cli {

// Headings, then a row for each policy.
std::vector<Lines> summaryRows(const std::vector<sim::Outcome>& outcomes);
// Time, change and reason. A long timeline is cut to `most` rows, and the last says so.
std::vector<Lines> timelineRows(const sim::Outcome& outcome, std::size_t most);
std::string renderReport(const std::string& title, const std::vector<sim::Outcome>& outcomes);

}  // namespace rollscale::cli
