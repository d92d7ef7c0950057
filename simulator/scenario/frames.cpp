#include "simulator/scenario/frames.h"

#include <algorithm>

namespace rollscale::sim {

Count Frame::pods() const {
  Count sum = 0;
  for (const GroupFrame& group : groups) sum += group.pods;
  return sum;
}

void keepPeaks(Frame later, Frame& frame) {
  frame.load = std::max(frame.load, later.load);
  frame.replicas = std::max(frame.replicas, later.replicas);
  frame.overloaded |= later.overloaded;
  if (later.pods() > frame.pods()) std::swap(frame.groups, later.groups);
  for (GroupFrame& other : later.groups) {
    const auto same = std::ranges::find(frame.groups, other.name, &GroupFrame::name);
    if (same == frame.groups.end()) {
      other.pods = other.ready = 0;
      frame.groups.push_back(std::move(other));
    } else {
      same->ratio = std::max(same->ratio, other.ratio);
    }
  }
}

}  // namespace rollscale::sim
