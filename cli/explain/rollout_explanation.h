#pragma once

#include "cli/output.h"
#include "reconciler/rollout/rollout_step.h"

namespace rollscale::cli {

// The step of a sidecar that has this Rollout in its care.
RolloutStep sidecarStep(const RolloutView& view);
// Sentences on its hold, its weights and what its release waits for, as far as it has any.
Lines describeRelease(const RolloutView& view);
Lines explainRollout(const RolloutView& view);
boost::json::object encodeRolloutExplanation(const RolloutView& view);
// How a size is reached, when that is not by one write of a sidecar. Otherwise empty.
std::string describeCaveats(const RolloutStep& step, const rollout::Sizing& sizing);

}  // namespace rollscale::cli
