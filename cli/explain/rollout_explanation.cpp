#include "cli/explain/rollout_explanation.h"

#include <boost/json/value.hpp>

#include "reconciler/names.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"
#include "strategies/rollout/waiting.h"

namespace rollscale::cli {

RolloutStep sidecarStep(const RolloutView& view) {
  const std::string* instance = k8s::findLabel(*view.record->labels, names::kInstanceLabel);
  return stepRollout(view, {.instanceId = instance ? *instance : ""}, {});
}

std::string describeCaveats(const RolloutStep& step, const rollout::Sizing& sizing) {
  const std::string waits = whyNotWritten(step, sizing);
  const bool gradual = sizing.next != sizing.target && sizing.next != sizing.set->size;
  return (gradual ? fmt::format("The next write takes it to {}. ", sizing.next) : "") +
         (waits.empty() ? "" : "A sidecar would not write it: " + waits + ".");
}

Lines describeRelease(const RolloutView& view) {
  const rollout::Snapshot& snapshot = view.snapshot;
  Lines sentences;
  if (const WriteHold& hold = view.record->hold; hold.isOn(snapshot.now))
    sentences.push_back("It is on hold: rollscale writes nothing while it has " + hold.describe() + ".");
  if (const std::string weights = describeWeights(snapshot); !weights.empty())
    sentences.push_back(weights + ".");
  if (const std::string wait = describeWait(snapshot); !wait.empty())
    sentences.push_back("It waits for " + wait + ".");
  return sentences;
}

Lines explainRollout(const RolloutView& view) {
  const rollout::Snapshot& snapshot = view.snapshot;
  Lines lines{fmt::format("Rollout {}: {} replicas; {}", view.record->meta.key().text(), replicasOf(snapshot),
                          describeStrategy(snapshot))};
  if (!snapshot.spec.problem.empty()) lines.push_back("  " + snapshot.spec.problem);
  for (const std::string& sentence : describeRelease(view)) lines.push_back("  " + sentence);
  std::vector<Lines> rows{{"REPLICASET", "ROLE", "NOW", "TARGET", "WHY"}};
  Count retired = 0;
  const RolloutStep step = sidecarStep(view);
  for (const rollout::Sizing& sizing : step.plan.sizings) {
    if (sizing.role == rollout::Role::Older && sizing.set->size == 0 && sizing.target == 0) {
      ++retired;
      continue;
    }
    rows.push_back({sizing.set->name, std::string(nameOf(sizing.role)), std::to_string(sizing.set->size),
                    std::to_string(sizing.target), describe(snapshot, sizing)});
    if (const std::string caveats = describeCaveats(step, sizing); !caveats.empty())
      rows.push_back({"", "", "", "", caveats});
  }
  if (rows.size() > 1) std::ranges::move(alignColumns(rows, "  "), std::back_inserter(lines));
  if (retired > 0) lines.push_back(fmt::format("  Older ReplicaSets that stay empty: {}", retired));
  if (snapshot.replicaSets.empty()) lines.emplace_back("  It has no ReplicaSets.");
  return lines;
}

boost::json::object encodeRolloutExplanation(const RolloutView& view) {
  boost::json::array sets;
  const RolloutStep step = sidecarStep(view);
  for (const rollout::Sizing& sizing : step.plan.sizings) {
    boost::json::object set{{"name", sizing.set->name},    {"role", nameOf(sizing.role)},
                            {"current", sizing.set->size}, {"target", sizing.target},
                            {"next", sizing.next},         {"reason", describe(view.snapshot, sizing)}};
    if (const std::string waits = whyNotWritten(step, sizing); !waits.empty())
      set["sidecarWithholds"] = waits;
    sets.push_back(std::move(set));
  }
  return {{"namespace", *view.record->meta.ns},
          {"name", view.record->meta.name},
          {"replicas", replicasOf(view.snapshot)},
          {"state", describeStrategy(view.snapshot)},
          {"held", view.record->hold.isOn(view.snapshot.now)},
          {"weights", describeWeights(view.snapshot)},
          {"waitsFor", describeWait(view.snapshot)},
          {"replicaSets", std::move(sets)}};
}

}  // namespace rollscale::cli
