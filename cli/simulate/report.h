#pragma once

#include "simulator/scenario/run.h"

namespace rollscale::cli {

std::string renderReport(const sim::Scenario& scenario, const std::vector<sim::Outcome>& outcomes);

}  // namespace rollscale::cli
