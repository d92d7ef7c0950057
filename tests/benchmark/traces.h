#pragma once

#include <string>
#include <vector>

namespace rollscale::benchmark {

struct TraceSettings {
  std::string folder;  // of CSV files, each with more than a week of load
  int target = 90;
  std::vector<std::string> startUps{"2m", "30s", "5m"};
};

// Prints, for each trace, the forecast's overload against the best stock HPA's at equal pod-hours.
void compareOnTraces(const TraceSettings& settings);

}  // namespace rollscale::benchmark
