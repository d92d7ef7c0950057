#pragma once

#include "cli/html/markup.h"
#include "reconciler/autoscaler/step.h"
#include "reconciler/history/pages.h"
#include "reconciler/rollout/rollout_view.h"

namespace rollscale::cli {

Html replicaSetTable(const RolloutView& view);
Html metricTable(const Reasoning& reasoning);
// The newest entries first.
Html historyTable(const StoredHistory& history);
// From the replies to lists of Events.
Html eventTable(const std::vector<k8s::Response>& lists);

}  // namespace rollscale::cli
