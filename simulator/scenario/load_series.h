#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

// In ISO order, and UTC unless it says otherwise.
std::optional<Time> parseDateTime(std::string text);

// A time series as Grafana or a spreadsheet exports it: time in the first column, then values.
// `column` may be empty when there is only one. Times count from the first row. Throws InputError.
std::vector<LoadPoint> parseLoadSeries(const std::string& name, const std::string& text,
                                       const std::string& column);

}  // namespace rollscale::sim
