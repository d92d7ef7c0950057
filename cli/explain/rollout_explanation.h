#pragma once

#include "cli/output.h"
#include "reconciler/rollout/rollout_view.h"

namespace rollscale::cli {

Lines explainRollout(const RolloutView& view);
boost::json::object encodeRolloutExplanation(const RolloutView& view);
// How a size is reached, when that is not by one write of a sidecar. Otherwise empty.
std::string describeCaveats(const RolloutView& view, const rollout::Sizing& sizing);

}  // namespace rollscale::cli
