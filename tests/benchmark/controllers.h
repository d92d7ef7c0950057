#pragma once

#include <string>

#include "tests/benchmark/fleet.h"

namespace rollscale::benchmark {

// Runs rollscale and its peers in turn. `argo` is the path of its controller, or empty.
void measureControllers(const Settings& settings, const std::string& argo, BenchmarkFleet& fleet,
                        Figures& figures);

}  // namespace rollscale::benchmark
