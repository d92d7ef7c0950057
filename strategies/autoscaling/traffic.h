#pragma once

#include <string>
#include <vector>

#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

// Long enough for a router to apply a weight and for samples taken after that to arrive.
inline constexpr Duration kTrafficSettleTime = std::chrono::seconds(90);

// Remembers how traffic was shared a moment ago, because routers and samples lag behind status.
class TrafficHistory {
 public:
  void observe(const std::vector<Revision>& revisions, Time now);

  [[nodiscard]] bool isSettling(Time now) const { return movedAt_ && now < *movedAt_ + kTrafficSettleTime; }
  // The most that the revision may still be receiving.
  [[nodiscard]] double largestRecentShare(const Revision& revision) const;
  // When a lone revision last took over from another one, as in a BlueGreen switch.
  [[nodiscard]] std::optional<Time> switchedAt() const { return switchedAt_; }

 private:
  struct Share {
    std::string hash;
    double value = 0;
    Time until;
  };

  std::vector<Revision> latest_;
  std::vector<Share> former_;
  std::optional<Time> movedAt_;
  std::optional<Time> switchedAt_;
};

}  // namespace rollscale::autoscaling
