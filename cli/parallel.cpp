#include "cli/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace rollscale::cli {

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work,
                       const std::function<void()>& poll) {
  std::atomic<std::size_t> next = 0;
  const auto takeTurns = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(std::max(std::thread::hardware_concurrency(), 1U), count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, takeTurns);
  for (std::future<void>& worker : workers) {
    do {
      poll();
    } while (worker.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
    worker.get();
  }
}

}  // namespace rollscale::cli
