#include "k8sclient/work_queue.h"

#include "k8sclient/log.h"

namespace rollscale::k8s {

void WorkQueue::add(const Key& key) {
  Entry& entry = entries_[key];
  if (std::exchange(entry.queued, true) || entry.running) return;
  ready_.push_back(key);
  schedulePump();
}

// Waiting a turn lets the caller finish a change, such as a relist, before any pass sees it.
void WorkQueue::schedulePump() {
  if (!pump_ && !ready_.empty()) pump_ = clock_.after({}, [this] { pump(); });
}

void WorkQueue::pump() {
  for (std::size_t turns = ready_.size(); turns > 0 && running_ < concurrency_; --turns) {
    const Key key = std::move(ready_.front());
    ready_.pop_front();
    Entry& entry = entries_[key];
    entry.queued = false;
    entry.running = true;
    entry.timer.reset();
    ++running_;
    pass_(key, [this, key](const Outcome& outcome) { finish(key, outcome); });
  }
  pump_.reset();
  if (running_ < concurrency_) schedulePump();
}

void WorkQueue::finish(const Key& key, const Outcome& outcome) {
  --running_;
  Entry& entry = entries_[key];
  entry.running = false;
  const auto again = [this, key] { add(key); };
  if (const auto* retry = std::get_if<Retry>(&outcome)) {
    const bool fault = !retry->problem.empty();
    if (fault && !std::exchange(entry.failing, true)) {
      logWarning("{} {}: {}; retrying", subject_, key.text(), retry->problem);
    }
    entry.timer = clock_.after(entry.backoff.next(clock_), again);
  } else {
    entry.failing = false;
    entry.backoff.reset();
    if (const auto& wakeAt = std::get<Done>(outcome).wakeAt)
      entry.timer = clock_.after(*wakeAt - clock_.now(), again);
  }
  if (entry.queued) {
    ready_.push_back(key);
  } else if (!entry.timer) {
    entries_.erase(key);
  }
  schedulePump();
}

}  // namespace rollscale::k8s
