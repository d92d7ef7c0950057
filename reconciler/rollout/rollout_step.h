#pragma once

#include "reconciler/rollout/rollout_writes.h"
#include "reconciler/rollout/write_ledger.h"

namespace rollscale {

// What an operator with some options would write to a Rollout, and why not the rest. It points into the view.
struct RolloutStep {
  rollout::Mode mode = rollout::Mode::Sidecar;
  rollout::Plan plan;  // cut short where the writes stop
  std::vector<Write> writes;
  std::string stoppedBecause;  // why the writes stop before the end of the plan
  bool yields = false;         // to another controller
  WriteHold hold;              // the one that stops them, if any
};

RolloutStep stepRollout(const RolloutView& view, const Options& options, const WriteLedger& ledger,
                        const std::optional<TemplateSource>& source = {});
// Why the step leaves a ReplicaSet away from its target. Empty if it is written, or there is nothing to
// write.
std::string whyNotWritten(const RolloutStep& step, const rollout::Sizing& sizing);

}  // namespace rollscale
