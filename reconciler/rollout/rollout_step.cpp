#include "reconciler/rollout/rollout_step.h"

#include "strategies/rollout/reasons.h"

namespace rollscale {
namespace {

// Later sizes count on earlier ones, so nothing after this is written either.
void stopBefore(std::size_t resize, std::string reason, RolloutStep& step) {
  step.stoppedBecause = std::move(reason);
  step.plan.resizes.resize(resize);
  step.plan.progress.reset();
  step.plan.deletions.clear();
}

}  // namespace

RolloutStep stepRollout(const RolloutView& view, const Options& options, const WriteLedger& ledger,
                        const std::optional<TemplateSource>& source) {
  const Time now = view.snapshot.now;
  const rollout::Mode mode = modeFor(*view.record, options);
  RolloutStep step{.mode = mode, .plan = options.planner(view.snapshot, mode)};
  std::optional<std::string> leftAlone = whyLeftAlone(*view.record, options, now);
  if (!leftAlone && view.awaitsReferent) leftAlone = "its workloadRef has not been read yet";
  if (leftAlone) {
    step.plan.wakeAt.reset();
    step.plan.withheld.clear();
    stopBefore(0, *leftAlone, step);
    if (view.record->hold.isOn(now)) step.hold = view.record->hold;
  }
  for (std::size_t index = 0; index < step.plan.resizes.size(); ++index) {
    const rollout::ReplicaSet& set = *step.plan.resizes[index].set;
    if (const WriteHold& hold = view.recordOf(set).hold; hold.isOn(now)) {
      step.hold = hold;
      stopBefore(index, fmt::format("ReplicaSet {} has {}", set.name, hold.describe()), step);
    } else if (const std::optional<std::string> rival = ledger.yieldsTo(view, set, mode)) {
      step.yields = true;
      step.plan.wakeAt = ledger.nextExpiry(now);
      stopBefore(index,
                 fmt::format("{} overwrote the size of ReplicaSet {}, so rollscale leaves it to them", *rival,
                             set.name),
                 step);
    }
  }
  if (const std::optional<Time> expiry = step.hold.expiry())
    step.plan.wakeAt = std::min(*expiry, step.plan.wakeAt.value_or(*expiry));
  step.writes = writesFor(view, step.plan, source);
  return step;
}

std::string whyNotWritten(const RolloutStep& step, const rollout::Sizing& sizing) {
  const Count size = sizing.set->size;
  if ((sizing.target == size && sizing.next == size) || findSizing(step.plan.resizes, sizing.set)) return {};
  for (const auto& [set, reason] : step.plan.withheld) {
    if (set == sizing.set) return std::string(describe(reason));
  }
  return step.stoppedBecause.empty() ? "other pods must first come or go" : step.stoppedBecause;
}

}  // namespace rollscale
