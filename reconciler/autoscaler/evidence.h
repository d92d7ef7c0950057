#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "reconciler/autoscaler/target.h"

namespace rollscale {

// What one pass over an Autoscaler had to ask the servers for. Both members are parallel to its pools.
struct Evidence {
  std::vector<std::vector<AnswerPointer>> answers;  // for each metric; null if it was not asked
  std::vector<std::string> problems;                // why the scale could not be read
};

using AutoscalerPointer = std::shared_ptr<const AutoscalerRecord>;
using OnEvidence = std::function<void(Evidence)>;

// Whether caches or discovery are still loading, so that it is too early to gather.
bool isLoading(Fleet& fleet, const AutoscalerRecord& autoscaler);
// Brings the targets' scales up to date. `done` may run before these return.
void gatherScales(Fleet& fleet, const AutoscalerPointer& autoscaler, Evidence evidence, OnEvidence done);
// The same, and the metrics too.
void gatherAll(Fleet& fleet, const AutoscalerPointer& autoscaler, OnEvidence done);

}  // namespace rollscale
