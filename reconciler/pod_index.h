#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "k8sclient/cache/store.h"
#include "reconciler/records/pod_record.h"

namespace rollscale {

// Finds pods by selector without looking at the rest of their namespace. Pods with equal labels are tested
// once.
class PodIndex {
 public:
  explicit PodIndex(k8s::Store<PodRecord>& pods);
  PodIndex(const PodIndex&) = delete;
  PodIndex& operator=(const PodIndex&) = delete;

  // By name. The pointers last until the store next changes.
  [[nodiscard]] std::vector<const PodRecord*> select(const std::string& ns,
                                                     const k8s::Selector& selector) const;

 private:
  using Group = std::vector<const PodRecord*>;
  // Interned values are equal when their addresses are.
  using GroupKey = std::pair<const std::string*, const k8s::Labels*>;

  void add(const PodRecord& pod);
  void remove(const PodRecord& pod);
  static std::vector<std::size_t> postingKeys(const PodRecord& pod);

  std::map<GroupKey, Group> groups_;
  // By a hash of the namespace, or of it and one label. A collision costs only a wasted test.
  std::map<std::size_t, std::vector<const Group*>> postings_;
};

}  // namespace rollscale
