#include "reconciler/autoscaler/autoscaler_reconciler.h"

namespace rollscale {
namespace {

// How long to wait for caches before deciding without whatever is still loading.
constexpr Duration kLoadingPatience = std::chrono::seconds(12);
// All passes must start together for their queries to be batched. The dispatcher bounds the requests.
constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
// A checkpoint is encoded only when its turn comes, so a whole fleet's can wait in little memory.
constexpr k8s::JobLimits kSaves{.recent = 4, .perNamespace = 4, .total = 32};

}  // namespace

AutoscalerReconciler::AutoscalerReconciler(Fleet& fleet, Executor& executor, const Options& options)
    : cluster_(fleet.home().cluster),
      executor_(executor),
      options_(options),
      context_{.fleet = fleet,
               .dryRun = options.dryRun,
               .keepsRecords = options.keepsRecords && !options.dryRun,
               .saveSoon = [this](const k8s::Key& key) { checkpoints_.add(key); },
               .syncForecastSoon = [this](const k8s::Key& key) { forecasts_.add(key); }},
      queue_(cluster_.clock, "Autoscaler",
             {.recent = kUnlimited, .perNamespace = kUnlimited, .total = kUnlimited},
             [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) { begin(key, std::move(finish)); }),
      checkpoints_(
          cluster_.clock, "AutoscalerCheckpoint", kSaves,
          [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) { save(key, std::move(finish)); }),
      forecasts_(cluster_.clock, "forecast", kSaves,
                 [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) {
                   syncForecast(key, std::move(finish));
                 }),
      pacer_(cluster_, fleet.home().resourceMetrics, options.followsScrapes, [this] { reconcileAll(); }) {
  cluster_.autoscalers.store.observe(
      [this](const auto* before, const auto* after) { onAutoscaler(before, after); });
  fleet.listen({.onLearned =
                    [this] {
                      for (const auto& [key, entry] : entries_) {
                        if (entry.loadingSince) queue_.add(key);
                      }
                    },
                .onWorkload =
                    [this](const WorkloadName& name, bool specChanged) {
                      for (const AutoscalerRecord* autoscaler : cluster_.autoscalersByTarget.at(name)) {
                        onTarget(autoscaler->meta.key(), specChanged);
                      }
                    }});
  cluster_.watchAutoscalers();
}

void AutoscalerReconciler::takeOver() {
  entries_.clear();
  reconcileAll();
}

void AutoscalerReconciler::reconcileAll() {
  for (const auto& autoscaler : cluster_.autoscalers.store.all()) runSoon(autoscaler->meta.key());
}

void AutoscalerReconciler::forEachDecision(
    const std::function<void(const k8s::Key&, const LastDecision&)>& visit) const {
  for (const auto& [key, entry] : entries_) {
    if (const auto& decision = entry.state->lastDecision) visit(key, *decision);
  }
}

void AutoscalerReconciler::onAutoscaler(const AutoscalerRecord* before, const AutoscalerRecord* after) {
  if (!after) context_.claims.release(claimantOf(*before));
  if (!before || !after || before->uid != after->uid || before->generation != after->generation ||
      before->simulatedCpu != after->simulatedCpu || before->overrides.pin != after->overrides.pin ||
      before->hold != after->hold) {
    runSoon((after ? after : before)->meta.key());
  }
}

void AutoscalerReconciler::onTarget(const k8s::Key& key, bool specChanged) {
  // A release shows in its target's status, and must wake it.
  if (const auto entry = entries_.find(key);
      entry != entries_.end() && entry->second.state->memory.calculation.asleep) {
    runSoon(key);
  } else if (specChanged) {
    queue_.add(key);
  }
}

void AutoscalerReconciler::runSoon(const k8s::Key& key) {
  if (const auto entry = entries_.find(key); entry != entries_.end())
    entry->second.state->metricsAreDue = true;
  queue_.add(key);
}

void AutoscalerReconciler::begin(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const AutoscalerPointer autoscaler = cluster_.autoscalers.store.find(key);
  const bool ours = autoscaler && options_.selector.matches(*autoscaler->labels);
  if (!ours || !options_.leading()) {
    // A standby keeps its caches warm.
    if (ours) isLoading(context_.fleet, autoscaler);
    entries_.erase(key);
    finish(k8s::Done{});
    return;
  }
  const Duration now = cluster_.clock.uptime();
  Entry& entry = entries_[key];
  if (!entry.state || entry.uid != autoscaler->uid) {
    entry = {.uid = autoscaler->uid,
             .loadingSince = now,
             .state = std::make_shared<AutoscalerState>(AutoscalerState{.statusWrittenAt = now})};
  }
  if (std::exchange(entry.generation, autoscaler->generation) != autoscaler->generation)
    entry.loadingSince = now;
  if (entry.loadingSince && isLoading(context_.fleet, autoscaler)) {
    if (const Duration patience = *entry.loadingSince + kLoadingPatience - now; patience > Duration::zero()) {
      finish(k8s::Done{cluster_.clock.now() + patience});
      return;
    }
    // A large cluster takes longer than that to list, which is no fault to report. A list that fails is one.
    if (std::ranges::all_of(findTargets(context_.fleet, *autoscaler), &Target::loading)) {
      finish(k8s::Done{});
      return;
    }
  }
  entry.loadingSince.reset();
  executor_.run(passOver(autoscaler, entry.state, context_), std::move(finish));
}

std::shared_ptr<AutoscalerState> AutoscalerReconciler::recalledState(
    const AutoscalerPointer& autoscaler) const {
  const auto entry = autoscaler ? entries_.find(autoscaler->meta.key()) : entries_.end();
  const bool isKnown = entry != entries_.end() && entry->second.uid == autoscaler->uid;
  return isKnown && entry->second.state->recalled ? entry->second.state : nullptr;
}

void AutoscalerReconciler::syncForecast(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const AutoscalerPointer autoscaler = cluster_.autoscalers.store.find(key);
  const std::shared_ptr<AutoscalerState> state = recalledState(autoscaler);
  if (!state || !state->storedForecast.isDue(*autoscaler, context_.keepsRecords, cluster_.clock.now())) {
    finish(k8s::Done{});
    return;
  }
  k8s::Request request = state->storedForecast.request(*autoscaler, state->memory, cluster_.clock.now());
  const k8s::Method method = request.method;
  cluster_.api.send(std::move(request),
                    [this, state, method, finish = std::move(finish)](const k8s::Response& reply) {
                      state->storedForecast.takeReply(method, reply, state->memory, cluster_.clock.now());
                      finish(k8s::Done{});
                    });
}

void AutoscalerReconciler::save(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const AutoscalerPointer autoscaler = cluster_.autoscalers.store.find(key);
  const std::shared_ptr<AutoscalerState> state = recalledState(autoscaler);
  if (!state) {
    finish(k8s::Done{});
    return;
  }
  cluster_.api.send(
      saveRequest(*autoscaler, state->memory, Urgency::Background, state->checkpoint, cluster_.clock.now()),
      [state, finish = std::move(finish)](const k8s::Response& reply) {
        finish(recordSave(reply, state->checkpoint) ? k8s::Outcome(k8s::Retry{}) : k8s::Done{});
      });
}

}  // namespace rollscale
