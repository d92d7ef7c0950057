#pragma once

#include <map>
#include <optional>
#include <string>

#include "reconciler/rollout/rollout_view.h"

namespace rollscale {

// Remembers our resizes of one Rollout's ReplicaSets, so that we never trade writes with another controller.
class WriteLedger {
 public:
  // A resize counts once it is known to have landed. If its reply is lost, only the watch shows that.
  void intend(const RolloutView& view, const std::string& replicaSet, Count size);
  void confirm(const std::string& replicaSet, Count size);

  // Who to leave this ReplicaSet to, if anyone. A sidecar writes once for each generation of the Rollout.
  // A standalone operator undoes a stray edit, but stands back for a while after being overwritten three
  // times.
  [[nodiscard]] std::optional<std::string> yieldsTo(const RolloutView& view, const rollout::ReplicaSet& set,
                                                    rollout::Mode mode) const;
  // When standing back ends.
  [[nodiscard]] std::optional<Time> nextExpiry(Time now) const;

 private:
  struct Entry {
    Count size = 0;
    int overwritten = 0;
    Time at;

    // Empty until one more overwrite would use up our patience.
    [[nodiscard]] std::optional<Time> standsBackUntil() const;
  };
  [[nodiscard]] bool isFor(const RolloutRecord& record) const;

  std::string uid_;
  std::int64_t generation_ = 0;
  std::map<std::string, Entry> entries_;
  std::map<std::string, Entry> intended_;
};

}  // namespace rollscale
