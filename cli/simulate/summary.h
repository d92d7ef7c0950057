#pragma once

#include "cli/output.h"
#include "cli/time_axis.h"
#include "simulator/scenario/run.h"

// A simulation's outcomes in words, for the terminal and the report alike.
namespace rollscale::cli {

TimeAxis axisOf(const sim::Scenario& scenario);
// Headings, then a row for each policy.
std::vector<Lines> summaryRows(const std::vector<sim::Outcome>& outcomes);
// Which policy costs least, and which is overloaded least.
std::string compareOutcomes(const std::vector<sim::Outcome>& outcomes);
// What counts as overloaded, and what time is counted.
std::string describeMeasure(const sim::Scenario& scenario);
// Time, change and reason.
Lines timelineRow(const sim::Entry& entry, const TimeAxis& axis);
// A long timeline is cut to `most` rows, and the last says so.
std::vector<Lines> timelineRows(const sim::Outcome& outcome, const TimeAxis& axis, std::size_t most);

}  // namespace rollscale::cli
