#include "tests/cluster/promises.h"

namespace rollscale::testing {

::testing::AssertionResult keptAvailable(const std::vector<Recorder::Entry>& history,
                                         const std::function<Count(Count)>& promised) {
  std::map<std::string, Recorder::Entry> counts;
  std::map<std::string, std::map<std::string, Count>> available;
  for (const Recorder::Entry& entry : history) {
    if (entry.isRollout) {
      if (entry.size != entry.sizeBefore) counts[entry.owner] = entry;
      continue;
    }
    const Count before =
        std::exchange(available[entry.owner][entry.key.name], std::min(entry.size, entry.available));
    if (entry.size >= entry.sizeBefore || entry.size >= before) continue;
    const Recorder::Entry& count = counts[entry.owner];
    const Count replicas = entry.seen - count.seen < std::chrono::seconds(1)
                               ? std::min(count.size, count.sizeBefore)
                               : count.size;
    Count total = 0;
    for (const auto& [name, pods] : available[entry.owner]) total += pods;
    if (total < promised(replicas)) {
      return ::testing::AssertionFailure()
             << entry.key.name << " went from " << entry.sizeBefore << " to " << entry.size << ", leaving "
             << total << " available of " << replicas;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace rollscale::testing
