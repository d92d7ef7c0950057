#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "k8sclient/objects/enums.h"
#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"
#include "reconciler/records/hold.h"
#include "strategies/autoscaling/policy.h"
#include "strategies/bounds/overrides.h"
#include "strategies/forecast/advice.h"
#include "strategies/pools/pool.h"

namespace rollscale {

// The bounds that apply, as status shows them.
struct BoundsStatus {
  Count minimum = 0;
  Count maximum = 0;
  k8s::Symbol setBy;  // the schedule, pin or fallback, if any
  k8s::Symbol nextChange;
  std::optional<Time> nextChangeTime;
  bool operator==(const BoundsStatus&) const = default;
};

// What was last written to status: enough to tell whether to write again.
struct StoredStatus {
  struct Condition {
    k8s::Symbol type;
    k8s::Symbol reason;
    k8s::Symbol message;  // empty for those that are there when all is well, and quote samples
    bool holds = false;
    Time changed;
  };
  struct Pool {
    std::string name;
    Count current = 0;
    Count desired = 0;
    bool reachable = true;
    std::optional<Count> simulatedCpu;
  };
  std::int64_t observedGeneration = 0;
  std::vector<std::int64_t> levels;
  std::vector<Condition> conditions;
  std::vector<Pool> pools;
  std::optional<Count> currentReplicas;
  std::optional<Count> desiredReplicas;
  std::optional<Count> otherDesiredReplicas;
  std::optional<Time> lastScaleTime;
  std::optional<BoundsStatus> bounds;
  std::optional<forecast::Advice> forecast;

  [[nodiscard]] bool holds(std::string_view type) const;
};

// What a ScaledObject says besides its target.
struct KedaSettings {
  std::string hpaName;
  std::string pausedBy;  // the annotation that stops it altogether
  bool muted = false;    // by its own spec. A pause in one direction also shows in its HPA.
  bool scaleInPaused = false;
  bool scaleOutPaused = false;
  Count idleReplicas = 0;
};

// A mistake that must not stop the Autoscaler from scaling by its metrics.
struct IgnoredSetting {
  std::string reason;  // for its condition
  k8s::FieldError error;
};

// An Autoscaler, an HPA or a KEDA ScaledObject. The last has no policy.
struct AutoscalerRecord {
  enum class Kind : std::uint8_t { Autoscaler, HorizontalPodAutoscaler, ScaledObject };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, Autoscaler, HorizontalPodAutoscaler, ScaledObject)
  // The object that defines an Autoscaler's metrics and bounds.
  struct MetricsFrom {
    // The rest is filled in by withBorrowedPolicy().
    enum class State : std::uint8_t { Unusable, Paused, NotMuted, Muted };
    Kind kind = Kind::ScaledObject;
    std::string name;
    State state = State::Unusable;
    std::string problem;  // unless it is muted
    std::string hpaName;
    std::optional<Count> hpaAnswer;
  };
  k8s::Meta meta;
  Kind kind = Kind::Autoscaler;
  std::string uid;
  std::int64_t generation = 0;
  Time created;
  k8s::Interned<k8s::Labels> labels;
  autoscaling::ObjectReference target;
  autoscaling::Policy policy;
  bounds::Overrides overrides;
  std::vector<pools::Pool> pools;                  // one unnamed pool when spec.pools is absent
  std::vector<std::optional<Count>> simulatedCpu;  // parallel to the pools, or empty
  StoredStatus status;
  std::shared_ptr<const k8s::FieldError> fault;
  std::vector<IgnoredSetting> ignored;
  std::shared_ptr<const MetricsFrom> metricsFrom;
  std::shared_ptr<const KedaSettings> keda;
  forecast::Mode forecast = forecast::Mode::Disabled;
  bool selectsByOwner = false;
  bool dryRun = false;
  WriteHold hold;

  [[nodiscard]] bool hasPools() const { return !pools[0].name.empty(); }
  [[nodiscard]] bool targetsRollout() const {
    return target.kind == "Rollout" && k8s::groupOf(target.apiVersion) == "argoproj.io";
  }
  [[nodiscard]] std::string_view kindName() const;
};

AutoscalerRecord decodeAutoscaler(const k8s::Field& object);
AutoscalerRecord decodeHpa(const k8s::Field& object);
AutoscalerRecord decodeScaledObject(const k8s::Field& object);
// The ScaledObject for which KEDA made this HPA, or empty.
std::string scaledObjectBehind(const k8s::Field& hpa);

}  // namespace rollscale
