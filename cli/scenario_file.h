#pragma once

#include "simulator/scenario/scenario.h"

namespace rollscale::cli {

// Reads a scenario and its load, which may come from one of the servers in the second file, and prints its
// notes. It always has a title. Throws InputError.
sim::Scenario loadScenario(const std::string& path, const std::string& serversFile);

}  // namespace rollscale::cli
