#pragma once

#include <variant>

#include "k8sclient/api/events.h"
#include "k8sclient/api/timer_group.h"
#include "k8sclient/cache/work_queue.h"
#include "reconciler/autoscaler/evidence.h"

namespace rollscale {

// What a pass waits for.
struct Send {
  struct Call {
    Cluster* cluster = nullptr;
    k8s::Request request;
  };
  std::vector<Call> calls;  // all at once
};
struct Gather {
  AutoscalerPointer autoscaler;
  Wanted wanted;
};
struct Sleep {
  Duration length{};
};
using Await = std::variant<k8s::Outcome, Send, Gather, Sleep>;

// What it does not wait for.
struct Publish {
  k8s::Request request;
  k8s::OnResponse done;
};
struct Log {
  std::string line;
};
using Notice = std::variant<Publish, k8s::Event, Log>;

struct Replies {
  std::vector<k8s::Response> responses;  // parallel to the calls
  Evidence evidence;
};

// One pass over one object. It sends nothing itself: given the replies to what it last asked for, it says
// what is next, until that is an outcome.
class Pass {
 public:
  virtual ~Pass() = default;
  // An InputError, as from a reply that cannot be read, ends the pass with a retry.
  virtual Await resume(Replies replies, std::vector<Notice>& notices) = 0;
};

// Carries out passes.
class Executor {
 public:
  Executor(Fleet& fleet, k8s::EventRecorder& events, bool recordsEvents)
      : fleet_(fleet), events_(events), recordsEvents_(recordsEvents), timers_(fleet.home().cluster.clock) {}

  void run(std::unique_ptr<Pass> pass, k8s::WorkQueue::Finish finish);

 private:
  struct Running {
    std::unique_ptr<Pass> pass;
    k8s::WorkQueue::Finish finish;
    std::uint64_t number = 0;
  };

  void resume(const std::shared_ptr<Running>& running, Replies replies);
  void carryOut(Notice notice);

  Fleet& fleet_;
  k8s::EventRecorder& events_;
  bool recordsEvents_;
  k8s::TimerGroup timers_;
  std::uint64_t passes_ = 0;
};

}  // namespace rollscale
