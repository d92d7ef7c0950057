#pragma once

#include "reconciler/metrics/prometheus_range.h"
#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

// For a load that is a range query.
struct RangeSource {
  Time now;
  std::function<std::vector<RangeSample>(const RangeQuery&)> fetch;
};

// Reads a scenario, and the files that it names relative to `folder`. Throws InputError.
Scenario readScenario(const k8s::Manifest& file, const std::string& folder, const RangeSource& ranges = {});
boost::json::object scenarioSchema();

}  // namespace rollscale::sim
