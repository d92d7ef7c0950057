#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

namespace rollscale::k8s {

// A value that many cached objects repeat, stored once and freed with its last user.
// It must stay on the thread that made it.
template <typename T>
class Interned {
 public:
  Interned() = default;
  explicit Interned(T value) : entry_(&*pool().try_emplace(std::move(value), 0).first) { ++entry_->second; }
  Interned(const Interned& other) : entry_(other.entry_) {
    if (entry_) ++entry_->second;
  }
  Interned(Interned&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  Interned& operator=(Interned other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~Interned() {
    if (entry_ && --entry_->second == 0) pool().erase(pool().find(entry_->first));
  }

  const T& operator*() const {
    static const T kEmpty{};
    return entry_ ? entry_->first : kEmpty;
  }
  const T* operator->() const { return &**this; }
  bool operator==(const Interned& other) const { return entry_ == other.entry_ || **this == *other; }

 private:
  using Pool = std::map<T, std::size_t>;
  static Pool& pool() {
    thread_local Pool values;
    return values;
  }

  typename Pool::value_type* entry_ = nullptr;
};

using Symbol = Interned<std::string>;

}  // namespace rollscale::k8s
