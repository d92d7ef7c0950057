#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

struct LoadSeries {
  std::vector<LoadPoint> points;
  std::size_t gaps = 0;       // rows with no load, through which the one before is held
  std::optional<Time> start;  // if its times are dates
};

// A time series as Grafana or a spreadsheet exports it.
// `column` may be empty when there is only one. Times count from the first row. Throws InputError.
LoadSeries parseLoadSeries(const std::string& name, const std::string& text, const std::string& column);

}  // namespace rollscale::sim
