#pragma once

#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

// Reads a scenario, and the files that it names relative to `folder`. Throws InputError.
Scenario readScenario(const k8s::Manifest& file, const std::string& folder);
boost::json::object scenarioSchema();

}  // namespace rollscale::sim
