#pragma once

#include <vector>

#include <rapidcheck.h>

namespace rollscale::harness {

// These are uniform from the first case on, and shrink towards the start.
inline rc::Gen<int> anyBelow(int limit) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit));
}

template <typename T>
rc::Gen<T> anyOf(const std::vector<T>& options) {
  return rc::gen::map(anyBelow(static_cast<int>(options.size())),
                      [options](int index) -> T { return options[static_cast<std::size_t>(index)]; });
}

}  // namespace rollscale::harness
