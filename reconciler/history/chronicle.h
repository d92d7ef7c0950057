#pragma once

#include "reconciler/autoscaler/status.h"

namespace rollscale {

Sighting sightingIn(const Reasoning& reasoning);

// Words what is new to an Autoscaler's history. The memory knows what has been said, and is stored with the
// entries, so a restart neither repeats nor skips any.
class Chronicle {
 public:
  Chronicle(AutoscalerMemory& memory, std::vector<HistoryEntry>& entries, Time now)
      : memory_(memory), said_(memory.chronicled), entries_(entries), now_(now) {}

  // On recalling a checkpoint that was stored then.
  void noteAbsence(Time savedAt);
  // After every step.
  void noteFoundSizes(const Reasoning& reasoning);
  // After a step that decided: who is in charge, the release, the bounds, failed metrics, the forecast and
  // the estimate.
  void noteDecision(const Reasoning& reasoning, const Report& report);
  // Once the memory has taken in the replies.
  void noteWrites(const AutoscalerRecord& autoscaler, std::span<const ScaleWrite> landed);
  void noteTrouble(const Report& report);

 private:
  void add(HistoryEntry::Kind kind, std::string text, std::optional<Count> from = std::nullopt);
  void noteOwnership(const Reasoning& reasoning);
  void noteRelease(const Observation& observation);
  void noteBounds(const AutoscalerRecord& autoscaler, const Report& report);
  void noteForecast(const Reasoning& reasoning);
  void noteFailures(const Reasoning& reasoning);
  [[nodiscard]] Count total() const;

  AutoscalerMemory& memory_;
  Chronicled& said_;
  std::vector<HistoryEntry>& entries_;
  Time now_;
};

}  // namespace rollscale
