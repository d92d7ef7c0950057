#pragma once

#include "tests/benchmark/fleet.h"

// The commands that people wait for, each on a small and a large input.
namespace rollscale::benchmark {

void measureFileCommands(int runs, Figures& figures);
void measureClusterCommands(int runs, BenchmarkFleet& fleet, Figures& figures);

}  // namespace rollscale::benchmark
