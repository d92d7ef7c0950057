#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "k8sclient/cache/store.h"

namespace rollscale {

// A Store's records, grouped by keys that are derived from them.
template <typename Key, typename Record>
class Index {
 public:
  using KeysOf = std::function<std::vector<Key>(const Record&)>;

  // Make it before the store's other observers, so that they see it up to date.
  Index(k8s::Store<Record>& store, KeysOf keysOf) {
    store.observe([this, keysOf = std::move(keysOf)](const Record* before, const Record* after) {
      for (const Key& key : before ? keysOf(*before) : std::vector<Key>()) {
        std::erase(groups_[key], before);
        if (groups_[key].empty()) groups_.erase(key);
      }
      for (const Key& key : after ? keysOf(*after) : std::vector<Key>()) groups_[key].push_back(after);
    });
  }
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;

  [[nodiscard]] std::span<const Record* const> at(const Key& key) const {
    const auto found = groups_.find(key);
    return found == groups_.end() ? std::span<const Record* const>() : found->second;
  }

 private:
  std::map<Key, std::vector<const Record*>> groups_;
};

}  // namespace rollscale
