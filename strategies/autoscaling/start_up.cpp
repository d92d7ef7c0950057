#include "strategies/autoscaling/start_up.h"

namespace rollscale::autoscaling {

std::optional<Duration> medianStartUp(std::span<const Pod> pods) {
  // A pod that became ready later than this has been unready in between.
  constexpr Duration kLongestStartUp = std::chrono::minutes(15);
  std::vector<Duration> times;
  for (const Pod& pod : pods) {
    if (!pod.state.isServing() || !pod.state.started) continue;
    const Duration time = pod.state.readyChanged - *pod.state.started;
    if (time >= Duration::zero() && time <= kLongestStartUp) times.push_back(time);
  }
  std::ranges::sort(times);
  return times.empty() ? std::nullopt : std::optional(times[times.size() / 2]);
}

}  // namespace rollscale::autoscaling
