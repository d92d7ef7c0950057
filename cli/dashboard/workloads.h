#pragma once

#include <cstdint>
#include <set>

#include "cli/html/markup.h"
#include "reconciler/autoscaler/borrowed_policy.h"
#include "reconciler/rollout/rollout_view.h"

// A workload as the caches have it, and how it is doing.
namespace rollscale::cli {

struct KnownWorkload {
  WorkloadName name;
  std::optional<RolloutView> rollout;
  std::vector<AutoscalerPointer> scalers;  // Autoscalers, then ScaledObjects, then HPAs
};

enum class Attention : std::uint8_t { Trouble, Moving, Calm };

struct Remark {
  Attention attention = Attention::Calm;
  std::string text;  // a sentence
};

// Each Rollout, and whatever else something scales.
std::set<WorkloadName> allWorkloads(const Cluster& cluster);
KnownWorkload lookUpWorkload(Cluster& cluster, const WorkloadName& name);
// The most pressing first.
std::vector<Remark> remarksOn(const KnownWorkload& workload, Time now);
Html renderRemarks(const std::vector<Remark>& remarks);
std::string_view shortKindOf(const AutoscalerRecord& scaler);

}  // namespace rollscale::cli
