#include "strategies/autoscaling/traffic.h"

#include <algorithm>

namespace rollscale::autoscaling {

void TrafficHistory::observe(const std::vector<Revision>& revisions, Time now) {
  std::erase_if(former_, [&](const Share& share) { return share.until <= now; });
  for (const Revision& before : latest_) {
    const auto after = std::ranges::find(revisions, before.hash, &Revision::hash);
    const bool remains = after != revisions.end();
    if (remains ? after->trafficShare == before.trafficShare : before.trafficShare == 0.0) continue;
    former_.push_back(
        {.hash = before.hash, .value = before.trafficShare.value_or(0), .until = now + kTrafficSettleTime});
    movedAt_ = now;
    if (!remains && latest_.size() == 1 && revisions.size() == 1) switchedAt_ = now;
  }
  if (!isSettling(now)) switchedAt_.reset();
  latest_ = revisions;
}

double TrafficHistory::largestRecentShare(const Revision& revision) const {
  double largest = revision.trafficShare.value_or(0);
  for (const Share& share : former_) {
    if (share.hash == revision.hash) largest = std::max(largest, share.value);
  }
  return largest;
}

}  // namespace rollscale::autoscaling
