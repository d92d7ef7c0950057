#pragma once

#include <functional>
#include <map>
#include <variant>

#include "k8sclient/api/backoff.h"
#include "k8sclient/api/fair_queue.h"
#include "k8sclient/objects/object.h"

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

  WorkQueue(Clock& clock, std::string subject, JobLimits limits, Pass pass)
      : clock_(clock), subject_(std::move(subject)), pass_(std::move(pass)), ready_(clock, limits) {}

  void add(const Key& key);
  [[nodiscard]] std::size_t depth() const { return ready_.waiting(); }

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
  Pass pass_;
  std::map<Key, Entry> entries_;
  FairQueue<Key> ready_;
  Handle pump_;
  Handle recheck_;
};

}  // namespace rollscale::k8s
