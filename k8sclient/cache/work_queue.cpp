#include "k8sclient/cache/work_queue.h"

#include "k8sclient/log.h"

namespace rollscale::k8s {

void WorkQueue::add(const Key& key) {
  Entry& entry = entries_[key];
  if (std::exchange(entry.queued, true) || entry.running) return;
  ready_.push(key.ns, key);
  schedulePump();
}

// Waiting a turn lets the caller finish a change, such as a relist, before any pass sees it.
void WorkQueue::schedulePump() {
  if (!pump_ && ready_.waiting() > 0) pump_ = clock_.after({}, [this] { pump(); });
}

void WorkQueue::pump() {
  pump_.reset();
  for (std::size_t turns = ready_.waiting(); turns > 0; --turns) {
    const auto next = ready_.start();
    if (!next) {
      if (!recheck_) {
        recheck_ = clock_.after(kSlowJob / 4, [this] {
          recheck_.reset();
          schedulePump();
        });
      }
      return;
    }
    Entry& entry = entries_[next->second];
    entry.queued = false;
    entry.running = true;
    entry.timer.reset();
    pass_(next->second, [this, started = *next](const Outcome& outcome) {
      ready_.finish(started.first);
      finish(started.second, outcome);
    });
  }
}

void WorkQueue::finish(const Key& key, const Outcome& outcome) {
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
    ready_.push(key.ns, key);
  } else if (!entry.timer) {
    entries_.erase(key);
  }
  schedulePump();
}

}  // namespace rollscale::k8s
