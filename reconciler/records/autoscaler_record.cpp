#include "reconciler/records/autoscaler_record.h"

#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "reconciler/names.h"
#include "reconciler/records/forecast_status.h"
#include "reconciler/records/overrides_decoder.h"
#include "reconciler/records/policy_decoder.h"
#include "reconciler/records/workload_records.h"

namespace rollscale {
namespace {

std::int64_t levelInStatus(const k8s::Field& metric) {
  for (const auto& [key, source] : metric.members()) {
    if (key == "type") continue;
    const k8s::Field current = source["current"];
    if (const auto percent = current["averageUtilization"].integer(-kMaxCount)) return *percent;
    if (const auto amount = current[current["value"] ? "value" : "averageValue"].quantity())
      return amount->milli();
  }
  return 0;
}

StoredStatus decodeStoredStatus(const k8s::Field& status) {
  StoredStatus stored{
      .observedGeneration =
          status["observedGeneration"].integer(0, std::numeric_limits<std::int64_t>::max()).value_or(0),
      .currentReplicas = status["currentReplicas"].integer(),
      .desiredReplicas = status["desiredReplicas"].integer(),
      .otherDesiredReplicas = status["otherDesiredReplicas"].integer(),
      .lastScaleTime = status["lastScaleTime"].time(),
      .forecast = forecast::decodeAdvice(status["forecast"])};
  if (const k8s::Field bounds = status["bounds"]) {
    stored.bounds = {.minimum = bounds["minReplicas"].integer().value_or(0),
                     .maximum = bounds["maxReplicas"].integer().value_or(0),
                     .setBy = k8s::Symbol(bounds["setBy"].text()),
                     .nextChange = k8s::Symbol(bounds["nextChange"].text()),
                     .nextChangeTime = bounds["nextChangeTime"].time()};
  }
  for (const k8s::Field& condition : status["conditions"].items()) {
    const std::string type = condition["type"].text();
    const bool holds = condition["status"].text() == "True";
    const bool isRoutine = type == "ScalingLimited" || type == "Forecasting" ||
                           (holds && (type == "AbleToScale" || type == "ScalingActive"));
    stored.conditions.push_back(
        {.type = k8s::Symbol(type),
         .reason = k8s::Symbol(condition["reason"].text()),
         .message = isRoutine ? k8s::Symbol() : k8s::Symbol(condition["message"].text()),
         .holds = holds,
         .changed = condition["lastTransitionTime"].time().value_or(Time{})});
  }
  for (const k8s::Field& pool : status["pools"].items()) {
    stored.pools.push_back({.name = pool["name"].text(),
                            .current = pool["currentReplicas"].integer().value_or(0),
                            .desired = pool["desiredReplicas"].integer().value_or(0),
                            .reachable = pool["reachable"].flag(true),
                            .simulatedCpu = pool["simulatedCpu"].integer()});
  }
  for (const k8s::Field& metric : status["currentMetrics"].items())
    stored.levels.push_back(levelInStatus(metric));
  return stored;
}

// Kubernetes knows each kind in lower case too. These are the ones that get special treatment by name.
std::string properKind(const std::string& kind) {
  for (const char* proper : {"Rollout", "Deployment", "StatefulSet", "ReplicaSet"}) {
    if (kind == boost::to_lower_copy(std::string(proper))) return proper;
  }
  return kind;
}

// A faulty spec still names its target, so that it can be reported and is not trampled on.
template <typename DecodeSpec>
AutoscalerRecord decodeScaler(const k8s::Field& object, AutoscalerRecord::Kind kind,
                              const DecodeSpec& decodeSpec) {
  const k8s::Field metadata = object["metadata"];
  const k8s::Field target = object["spec"]["scaleTargetRef"];
  AutoscalerRecord record{.meta = k8s::decodeMeta(object),
                          .kind = kind,
                          .uid = metadata["uid"].text(),
                          .generation = generationOf(object),
                          .created = metadata["creationTimestamp"].time().value_or(Time{}),
                          .labels = k8s::Interned(k8s::decodeLabels(metadata["labels"])),
                          .target = {.apiVersion = target["apiVersion"].text(),
                                     .kind = properKind(target["kind"].text()),
                                     .name = target["name"].text()},
                          .pools = {{.targetName = target["name"].text()}},
                          .status = decodeStoredStatus(object["status"]),
                          .hold = WriteHold(object)};
  try {
    decodeSpec(object["spec"], record);
  } catch (const k8s::FieldError& error) {
    record.fault = std::make_shared<const k8s::FieldError>(error);
  }
  return record;
}

// "85" is for every pool, and "east=85,cloud=10" for those named.
std::vector<std::optional<Count>> decodeSimulatedCpu(const k8s::Field& annotation,
                                                     const std::vector<pools::Pool>& pools) {
  std::string text = annotation.text();
  std::erase_if(text, [](char each) { return each == ' ' || each == '%'; });
  if (text.empty()) return {};
  if (!pools[0].thresholds) annotation.fail("applies only to pools with thresholds");
  std::vector<std::optional<Count>> loads(pools.size());
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::string_view entry = std::string_view(text).substr(start, end - start);
    const std::size_t number = entry.rfind('=') + 1;
    std::uint16_t percent = 0;
    const auto [last, error] = std::from_chars(entry.begin() + number, entry.end(), percent);
    bool used = false;
    for (std::size_t index = 0; index < pools.size(); ++index) {
      if (number > 0 && entry.substr(0, number - 1) != pools[index].name) continue;
      loads[index] = percent;
      used = true;
    }
    if (error != std::errc() || last != entry.end() || !used) {
      annotation.fail(fmt::format("expected a percentage or pool=percentage, found \"{}\"", entry));
    }
  }
  return loads;
}

std::shared_ptr<const AutoscalerRecord::MetricsFrom> decodeMetricsFrom(const k8s::Field& source) {
  using enum AutoscalerRecord::Kind;
  if (!source) return nullptr;
  source.allowOnly({"kind", "name"});
  const bool keda = source["kind"].oneOf({"ScaledObject", "HorizontalPodAutoscaler"}) == "ScaledObject";
  return std::make_shared<const AutoscalerRecord::MetricsFrom>(AutoscalerRecord::MetricsFrom{
      .kind = keda ? ScaledObject : HorizontalPodAutoscaler, .name = source["name"].required().text()});
}

void decodeOverrides(const k8s::Field& object, AutoscalerRecord& record) {
  constexpr std::size_t kMostSchedules = 50;
  const k8s::Field spec = object["spec"];
  bounds::Overrides& overrides = record.overrides;
  overrides.fallback = decodeFallback(spec["fallback"]);
  overrides.idleAfter = decodeIdleAfter(spec["idleAfter"]);
  const std::vector<k8s::Field> schedules = spec["schedules"].items();
  if (schedules.size() > kMostSchedules) spec["schedules"].fail("has more than the limit of 50 schedules");
  for (const k8s::Field& fields : schedules) {
    try {
      bounds::Schedule schedule = decodeSchedule(fields);
      if (std::ranges::count(overrides.schedules, schedule.name, &bounds::Schedule::name) > 0)
        fields["name"].fail("two schedules are named \"" + schedule.name + "\"");
      overrides.schedules.push_back(std::move(schedule));
    } catch (const k8s::FieldError& error) {
      record.ignored.push_back({.reason = "InvalidSchedule", .error = error});
      overrides.hasIgnoredSchedule = true;
    }
  }
  try {
    overrides.pin = decodePin(object["metadata"]["annotations"][names::kPinAnnotation]);
  } catch (const k8s::FieldError& error) {
    record.ignored.push_back({.reason = "InvalidPin", .error = error});
  }
}

KedaSettings decodeKedaSettings(const k8s::Field& object) {
  const k8s::Field annotations = object["metadata"]["annotations"];
  // As KEDA reads them, whatever Go does not take for false is true.
  const auto isSet = [&](std::string_view key) {
    constexpr std::array<std::string_view, 6> kFalse{"0", "f", "F", "false", "False", "FALSE"};
    return annotations[key] && std::ranges::count(kFalse, annotations[key].text()) == 0;
  };
  const k8s::Field config = object["spec"]["advanced"]["horizontalPodAutoscalerConfig"];
  KedaSettings settings{.hpaName = object["status"]["hpaName"].text(),
                        .muted = config["behavior"]["scaleUp"]["selectPolicy"].text() == "Disabled" &&
                                 config["behavior"]["scaleDown"]["selectPolicy"].text() == "Disabled",
                        .scaleInPaused = isSet("autoscaling.keda.sh/paused-scale-in"),
                        .scaleOutPaused = isSet("autoscaling.keda.sh/paused-scale-out"),
                        .idleReplicas = object["spec"]["idleReplicaCount"].integer().value_or(0)};
  if (constexpr const char* kKey = "autoscaling.keda.sh/paused"; isSet(kKey)) settings.pausedBy = kKey;
  if (constexpr const char* kKey = "autoscaling.keda.sh/paused-replicas"; annotations[kKey])
    settings.pausedBy = kKey;
  if (settings.hpaName.empty()) settings.hpaName = config["name"].text();
  if (settings.hpaName.empty()) settings.hpaName = "keda-hpa-" + object["metadata"]["name"].text();
  return settings;
}

}  // namespace

bool StoredStatus::holds(std::string_view type) const {
  return std::ranges::any_of(conditions,
                             [&](const Condition& each) { return each.holds && *each.type == type; });
}

std::string_view AutoscalerRecord::kindName() const {
  return k8s::enumName(kind);
}

AutoscalerRecord decodeAutoscaler(const k8s::Field& object) {
  return decodeScaler(
      object, AutoscalerRecord::Kind::Autoscaler, [&](const k8s::Field& spec, AutoscalerRecord& record) {
        record.policy = decodeAutoscalerPolicy(spec.required());
        decodeReference(spec["scaleTargetRef"]);
        record.metricsFrom = decodeMetricsFrom(spec["metricsFrom"]);
        record.pools = decodePools(spec);
        decodeOverrides(object, record);
        if (spec["forecast"]) record.forecast = k8s::decodeEnum<forecast::Mode>(spec["forecast"]);
        if (record.forecast != forecast::Mode::Disabled && record.pools[0].thresholds)
          spec["forecast"].fail("needs metrics with a target, and thresholds have none");
        record.dryRun = spec["dryRun"].flag();
        record.selectsByOwner = spec["podSelection"]
                                    ? spec["podSelection"].oneOf({"Owner", "Labels"}) == "Owner"
                                    : record.policy.calculation == autoscaling::Calculation::RolloutAware;
        record.simulatedCpu = decodeSimulatedCpu(
            object["metadata"]["annotations"][names::kSimulatedCpuAnnotation], record.pools);
      });
}

AutoscalerRecord decodeHpa(const k8s::Field& object) {
  return decodeScaler(object, AutoscalerRecord::Kind::HorizontalPodAutoscaler,
                      [](const k8s::Field& spec, AutoscalerRecord& record) {
                        record.policy = decodeHpaPolicy(spec.required());
                        decodeReference(spec["scaleTargetRef"]);
                      });
}

AutoscalerRecord decodeScaledObject(const k8s::Field& object) {
  return decodeScaler(object, AutoscalerRecord::Kind::ScaledObject,
                      [&](const k8s::Field&, AutoscalerRecord& record) {
                        if (record.target.kind.empty()) record.target.kind = "Deployment";
                        if (record.target.apiVersion.empty()) record.target.apiVersion = "apps/v1";
                        record.keda = std::make_shared<const KedaSettings>(decodeKedaSettings(object));
                      });
}

std::string scaledObjectBehind(const k8s::Field& hpa) {
  const k8s::Field metadata = hpa["metadata"];
  for (const k8s::Field& owner : metadata["ownerReferences"].items()) {
    if (owner["kind"].text() == "ScaledObject") return owner["name"].required().text();
  }
  // KEDA puts the label on the ScaledObject too.
  return hpa["kind"].text() == "ScaledObject" ? "" : metadata["labels"]["scaledobject.keda.sh/name"].text();
}

}  // namespace rollscale
