#include "reconciler/executor.h"

#include "k8sclient/api/when_all.h"

namespace rollscale {

void Executor::run(std::unique_ptr<Pass> pass, k8s::WorkQueue::Finish finish) {
  resume(std::make_shared<Running>(
             Running{.pass = std::move(pass), .finish = std::move(finish), .number = ++passes_}),
         {});
}

void Executor::resume(const std::shared_ptr<Running>& running, Replies replies) {
  std::vector<Notice> notices;
  Await next;
  try {
    next = running->pass->resume(std::move(replies), notices);
  } catch (const k8s::InputError& error) {
    next = k8s::Retry{error.what()};
  }
  for (Notice& notice : notices) carryOut(std::move(notice));

  if (auto* send = std::get_if<Send>(&next)) {
    k8s::WhenAll<k8s::Response> all;
    for (auto& [cluster, request] : send->calls) {
      request.pass = running->number;
      cluster->api.send(std::move(request), all.slot());
    }
    all.then([this, running](std::vector<k8s::Response> responses) {
      resume(running, {.responses = std::move(responses)});
    });
  } else if (const auto* asked = std::get_if<Gather>(&next)) {
    gather(fleet_, asked->autoscaler, asked->wanted,
           [this, running](Evidence evidence) { resume(running, {.evidence = std::move(evidence)}); });
  } else if (const auto* sleep = std::get_if<Sleep>(&next)) {
    timers_.after(sleep->length, [this, running] { resume(running, {}); });
  } else {
    running->finish(std::get<k8s::Outcome>(next));
  }
}

void Executor::carryOut(Notice notice) {
  if (auto* publish = std::get_if<Publish>(&notice)) {
    publish->request.lane = k8s::kBackgroundLane;
    fleet_.home().cluster.api.send(std::move(publish->request), std::move(publish->done));
  } else if (const auto* event = std::get_if<k8s::Event>(&notice)) {
    k8s::logInfo("{} {}: {}", event->kind, event->object.text(), event->message);
    if (recordsEvents_) events_.record(*event);
  } else {
    k8s::logInfo("{}", std::get<Log>(notice).line);
  }
}

}  // namespace rollscale
