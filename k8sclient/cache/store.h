#pragma once

#include <functional>
#include <memory>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "k8sclient/objects/object.h"

namespace rollscale::k8s {

// Records by namespace and name. A Record has a `Meta meta`.
template <typename Record>
class Store {
 public:
  using Pointer = std::shared_ptr<const Record>;
  // Either side is null when the record appears or disappears. The store already shows the change.
  using Observer = std::function<void(const Record* before, const Record* after)>;

  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  void observe(Observer observer) { observers_.push_back(std::move(observer)); }

  [[nodiscard]] Pointer find(std::string_view ns, std::string_view name) const {
    const auto found = records_.find(Name(ns, name));
    return found == records_.end() ? nullptr : *found;
  }
  [[nodiscard]] Pointer find(const Key& key) const { return find(key.ns, key.name); }
  [[nodiscard]] const auto& all() const { return records_; }
  [[nodiscard]] auto in(const std::string& ns) const {
    const std::string next = ns + '\0';
    return std::ranges::subrange(records_.lower_bound(Name(ns, {})), records_.lower_bound(Name(next, {})));
  }

  void put(const Pointer& record) {
    const auto replaced = records_.extract(record);
    records_.insert(record);
    notify(replaced ? replaced.value().get() : nullptr, record.get());
  }

  void erase(std::string_view ns, std::string_view name) {
    const Pointer before = find(ns, name);
    if (!before) return;
    records_.erase(before);
    notify(before.get(), nullptr);
  }

 private:
  using Name = std::pair<std::string_view, std::string_view>;
  struct ByName {
    using is_transparent = void;
    static Name nameOf(const Name& name) { return name; }
    static Name nameOf(const Pointer& record) { return {*record->meta.ns, record->meta.name}; }
    bool operator()(const auto& left, const auto& right) const { return nameOf(left) < nameOf(right); }
  };

  void notify(const Record* before, const Record* after) const {
    for (const Observer& observer : observers_) observer(before, after);
  }

  std::set<Pointer, ByName> records_;
  std::vector<Observer> observers_;
};

}  // namespace rollscale::k8s
