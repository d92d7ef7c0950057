#include "reconciler/history/history_writer.h"

#include <algorithm>

#include <boost/json/value.hpp>

namespace rollscale {
namespace {

// While the checkpoint can be neither read nor written.
constexpr std::size_t kMostWaitingEntries = 200;

template <typename T>
void keepLast(std::size_t most, std::vector<T>& items) {
  if (items.size() > most) items.erase(items.begin(), items.end() - static_cast<std::ptrdiff_t>(most));
}

}  // namespace

void HistoryWriter::learn(const k8s::Field& checkpoint, bool isOurs) {
  std::vector<HistoryPage> stored = isOurs ? pagesIn(checkpoint) : std::vector<HistoryPage>();
  replacesAnother_ = !isOurs;
  if (!std::exchange(hasLearned_, true) && !stored.empty()) pages_ = {stored.back()};
  while (pages_.size() > 1 && std::ranges::count(stored, pages_[0]) > 0) pages_.erase(pages_.begin());
}

boost::json::object HistoryWriter::takePatch() {
  keepLast(kMostWaitingEntries, news);
  if (hasLearned_) appendEntries(std::exchange(news, {}), pages_);
  keepLast(kHistoryPages, pages_);
  boost::json::object patch;
  for (Count slot = 0; replacesAnother_ && slot < kHistoryPages; ++slot)
    patch[std::to_string(slot)] = nullptr;
  for (const HistoryPage& page : pages_)
    patch[std::to_string(page.number % kHistoryPages)] = {{"page", page.number}, {"entries", page.packed}};
  return patch;
}

}  // namespace rollscale
