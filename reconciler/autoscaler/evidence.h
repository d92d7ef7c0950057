#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "reconciler/autoscaler/borrowed_policy.h"
#include "reconciler/autoscaler/target.h"

namespace rollscale {

// What one pass over an Autoscaler had to ask the servers for.
struct Evidence {
  AutoscalerPointer askedFor;          // with the policy that it had borrowed by then
  std::vector<AnswerPointer> answers;  // pool by pool, for each metric; null if it was not asked
  std::vector<std::string> problems;   // for each pool, why its scale could not be read
  std::optional<k8s::Response> checkpoint;
};

// The targets' scales are always brought up to date.
struct Wanted {
  bool metrics = true;
  bool checkpoint = true;
};

using OnEvidence = std::function<void(Evidence)>;

// Whether caches or discovery are still loading, so that it is too early to gather.
bool isLoading(Fleet& fleet, const AutoscalerPointer& written);
// `done` may run before this returns.
void gather(Fleet& fleet, const AutoscalerPointer& autoscaler, Wanted wanted, OnEvidence done);

}  // namespace rollscale
