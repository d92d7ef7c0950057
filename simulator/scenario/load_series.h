#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reconciler/metrics/prometheus_range.h"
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
// A query's answer, in which a missing point or NaN is a gap. Throws InputError.
LoadSeries loadSeriesOf(const std::vector<RangeSample>& samples, Duration step);

}  // namespace rollscale::sim
