#pragma once

#include <future>
#include <thread>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// How often the I/O thread looks for the result of work that it is waiting for.
inline constexpr Duration kBackgroundPoll{2};

// Runs blocking work on a thread of its own. Unlike with std::async, giving up on the result does not wait.
template <typename Work>
auto inBackground(Work work) {
  std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

template <typename Result>
bool isReady(const std::future<Result>& result) {
  return result.valid() && result.wait_for(Duration::zero()) != std::future_status::timeout;
}

}  // namespace rollscale::k8s
