#pragma once

#include <cstddef>
#include <functional>

namespace rollscale::cli {

// Runs `work` for each index, in order of starting, on every core. Meanwhile `poll` is called on this thread
// ten times a second. An exception stops further work, and is thrown again here.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work,
                       const std::function<void()>& poll);

}  // namespace rollscale::cli
