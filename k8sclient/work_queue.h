#pragma once

#include <deque>
#include <functional>
#include <map>
#include <variant>

#include "k8sclient/backoff.h"
#include "k8sclient/object.h"

namespace rollscale::k8s {

struct Done {
  std::optional<Time> wakeAt;
};
struct Retry {
  std::string problem;  // empty for a conflict, which is no fault
};
using Outcome = std::variant<Done, Retry>;

// Runs passes over keys: many at once, but never two for one key. Requests for a key collapse into one.
class WorkQueue {
 public:
  using Finish = std::function<void(const Outcome&)>;
  using Pass = std::function<void(const Key&, Finish)>;

  WorkQueue(Clock& clock, std::string subject, std::size_t concurrency, Pass pass)
      : clock_(clock), subject_(std::move(subject)), concurrency_(concurrency), pass_(std::move(pass)) {}

  void add(const Key& key);
  [[nodiscard]] std::size_t depth() const { return ready_.size(); }

 private:
  struct Entry {
    bool queued = false;
    bool running = false;
    bool failing = false;
    Backoff backoff{std::chrono::milliseconds(10), std::chrono::seconds(8)};
    Handle timer;
  };

  void schedulePump();
  void pump();
  void finish(const Key& key, const Outcome& outcome);

  Clock& clock_;
  std::string subject_;
  std::size_t concurrency_;
  Pass pass_;
  std::map<Key, Entry> entries_;
  std::deque<Key> ready_;
  std::size_t running_ = 0;
  Handle pump_;
};

}  // namespace rollscale::k8s
