#pragma once

#include "reconciler/autoscaler/memory.h"
#include "reconciler/autoscaler/ownership.h"

// An Autoscaler's decision, from an observation and a memory to effects. Nothing here does I/O or reads a
// clock.
namespace rollscale {

// A size that the memory did not know of.
struct FoundSize {
  std::size_t pool = 0;
  std::optional<Count> from;  // absent for a workload that is seen for the first time
  Count to = 0;
  bool wasIntended = false;  // it is a write of ours whose reply was not seen
  bool whileAway = false;    // it was made before this process took over
};

// One decision and all that went into it.
struct Reasoning {
  AutoscalerPointer autoscaler;
  std::string problem;  // why nothing could be decided
  std::string problemReason;
  Observation observation;
  Ownership ownership;
  bounds::Bounds bounds;
  std::optional<forecast::Advice> forecast;
  std::vector<FoundSize> found;
  pools::Allocation allocation;
  std::optional<Count> actualReplicas;  // if the allocation is an estimate, made from an observer's own count
  std::string contestedBy;              // who keeps resetting the count
  bool asleep = false;                  // a count of 0 is ours

  // The least that the forecast makes of the proposal.
  [[nodiscard]] Count forecastFloor() const {
    const bool acts = forecast && autoscaler->forecast == forecast::Mode::Act;
    return acts ? std::min(forecast->floor, bounds.maximum.replicas) : 0;
  }
  [[nodiscard]] Count currentReplicas() const { return actualReplicas.value_or(allocation.decision.current); }
};

struct ScaleWrite {
  std::size_t pool = 0;
  Count from = 0;
  Count to = 0;
};

// The cache does not show our last write to this pool yet.
struct RereadScale {
  std::size_t pool = 0;
};
// Puts back a count that someone has reset.
struct RestoreScale {
  ScaleWrite write;
};
// Carries out the decision, if it changes anything, and reports it.
struct ApplyDecision {
  std::vector<ScaleWrite> writes;
};
using AutoscalerEffect = std::variant<std::monostate, RereadScale, RestoreScale, ApplyDecision>;

struct AutoscalerStep {
  AutoscalerEffect effect;
  Reasoning reasoning;  // whole only with ApplyDecision
  AutoscalerMemory memory;
};

AutoscalerStep stepAutoscaler(const AutoscalerPointer& autoscaler, Observation observation,
                              AutoscalerMemory memory, Time now);

// Takes in the reply to one of a step's writes. One that may have landed is settled by a later step.
void recordReply(const AutoscalerRecord& autoscaler, const ScaleWrite& write, const k8s::Response& reply,
                 AutoscalerMemory& memory, Time now);
// The write will not be sent after all.
void withdraw(const ScaleWrite& write, AutoscalerMemory& memory);

}  // namespace rollscale
