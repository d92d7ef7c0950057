#pragma once

#include <string>
#include <vector>

#include "reconciler/history/entry.h"
#include "reconciler/records/autoscaler_record.h"
#include "strategies/autoscaling/resets.h"
#include "strategies/bounds/bounds.h"
#include "strategies/forecast/adviser.h"
#include "strategies/pools/shadow.h"

namespace rollscale {

// All that an Autoscaler's decisions carry from one pass to the next. A checkpoint stores it.
struct AutoscalerMemory {
  // Which workload and metric each part of `calculation` is about, so that it can follow an edit of the spec.
  struct Workload {
    std::string name;
    k8s::Version leastVersion = 0;  // a scale older than this does not show our last write
  };
  struct Metric {
    std::string name;
    std::int64_t target = 0;
  };

  std::int64_t generation = 0;
  std::vector<Workload> workloads;
  std::vector<Metric> metrics;
  pools::Memory calculation;
  bounds::Memory bounds;
  autoscaling::ResetGuard resets;
  std::string resetBy;
  std::optional<pools::Shadow> shadow;  // while it observes
  Chronicled chronicled;
  // One at most. It is stored apart and recalled later, because it is large.
  std::vector<forecast::Track> tracks;
  std::string forecastSubject;  // what the spec now asks to be tracked; not stored

  // Until the first step that can read a scale: this process has not seen what happened since it was stored.
  enum class Age : std::uint8_t { Live, Recent, Old };
  Age age = Age::Old;
};

// Keeps what is known of each workload and metric that the spec still has.
void alignWithSpec(const AutoscalerRecord& autoscaler, AutoscalerMemory& memory);

}  // namespace rollscale
