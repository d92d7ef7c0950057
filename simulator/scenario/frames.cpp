#include "simulator/scenario/frames.h"

#include <algorithm>
#include <utility>

namespace rollscale::sim {

Count Frame::pods() const {
  Count sum = 0;
  for (const GroupFrame& group : groups) sum += group.pods;
  return sum;
}

void keepPeaks(const Frame& later, Frame& frame) {
  frame.load = std::max(frame.load, later.load);
  frame.replicas = std::max(frame.replicas, later.replicas);
  frame.overloaded |= later.overloaded;
  frame.forecast = std::max(frame.forecast, later.forecast);
  frame.needed = std::max(frame.needed, later.needed);
  const bool hasMore = later.pods() > frame.pods();
  const std::vector<GroupFrame> earlier =
      hasMore ? std::exchange(frame.groups, later.groups) : std::vector<GroupFrame>();
  for (const GroupFrame& other : hasMore ? earlier : later.groups) {
    const auto same = std::ranges::find(frame.groups, other.name, &GroupFrame::name);
    if (same == frame.groups.end()) {
      GroupFrame& added = frame.groups.emplace_back(other);
      added.pods = added.ready = 0;
    } else {
      same->ratio = std::max(same->ratio, other.ratio);
    }
  }
}

}  // namespace rollscale::sim
