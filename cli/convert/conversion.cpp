#include "cli/convert/conversion.h"

#include <set>

#include <fmt/format.h>

#include "cli/convert/adapters.h"
#include "cli/convert/cloudbolt.h"
#include "cli/convert/karmada.h"
#include "cli/convert/keda.h"
#include "reconciler/names.h"
#include "reconciler/records/autoscaler_record.h"
#include "reconciler/records/hpa_versions.h"

namespace rollscale::cli {
namespace {

using Object = k8s::Manifest::Object;

// These describe the old object's own state, or how it was applied.
bool isLeftBehind(std::string_view annotation) {
  return annotation.starts_with(kHpaAnnotationPrefix) ||
         annotation == "kubectl.kubernetes.io/last-applied-configuration" ||
         annotation == "argocd.argoproj.io/tracking-id" || annotation == names::kSimulatedCpuAnnotation ||
         annotation == names::kPinAnnotation;
}

void checkHpaAnnotations(const Object& object) {
  const bool old = object.apiVersion == "autoscaling/v1" || object.apiVersion == "autoscaling/v2beta1";
  for (const auto& [key, value] : object.fields["metadata"]["annotations"].members()) {
    if (!key.starts_with(kHpaAnnotationPrefix)) continue;
    const std::string_view name = key.substr(kHpaAnnotationPrefix.size());
    if (name == "conditions" || name == "current-metrics" ||
        (old && (name == "metrics" || name == "behavior")))
      continue;
    value.fail("has no meaning in " + object.apiVersion + "; put it in the spec, or remove it");
  }
}

// The API server drops nulls, but kubectl's validation does not always accept them.
void dropNulls(boost::json::value& value) {
  if (auto* items = value.if_array()) std::ranges::for_each(*items, dropNulls);
  if (!value.is_object()) return;
  boost::json::object kept;
  for (auto& member : value.get_object()) {
    dropNulls(member.value());
    if (!member.value().is_null()) kept[member.key()] = std::move(member.value());
  }
  value = std::move(kept);
}

void convertHpa(const Object& object, const std::vector<Placement>& placements, Conversion& conversion) {
  const std::string name = object.kind + " " + object.fields["metadata"]["name"].text();
  checkHpaAnnotations(object);
  boost::json::object metadata = portableMetadata(object.fields);
  const bool federated = object.kind == "FederatedHPA";
  boost::json::object spec = hpaSpecAsV2(object.fields, federated ? "autoscaling/v2" : object.apiVersion);
  const boost::json::value metrics = spec.contains("metrics") ? spec.at("metrics") : nullptr;
  for (const std::string& warning : adapterWarnings(object.fields["metadata"], k8s::Field(metrics)))
    conversion.notes.push_back(fmt::format("{}: {}", name, warning));
  if (object.fields["spec"]["minReplicas"].integer() == 0)
    conversion.notes.push_back(name +
                               ": it goes to 0 after idleAfter, 5m by default, with no demand. If it is at 0 "
                               "now, apply the Autoscaler before you delete it.");
  if (federated) addFederatedPools(object.fields, placements, spec, conversion.notes);
  if (object.apiVersion == "cci/v2") {
    conversion.notes.push_back(name +
                               ": CCI measures utilization against the pod's flavor. To do the same, list "
                               "the sizes in spec.flavors.");
  }
  if (object.fields["spec"]["scaleTargetRef"]["apiVersion"].text() == "cci/v2") {
    conversion.notes.push_back(
        name +
        ": the target is still a cci/v2 object. Outside CCI, change scaleTargetRef.apiVersion to apps/v1.");
  }
  for (const k8s::Field& owner : object.fields["metadata"]["ownerReferences"].items()) {
    conversion.notes.push_back(
        fmt::format("{} is owned by {} {}, which may create it again once it is deleted.", name,
                    owner["kind"].text(), owner["name"].text()));
  }
  conversion.objects.emplace_back(autoscalerWith(std::move(metadata), std::move(spec)));
}

// Sends each HPA and ScaledObject the way that suits it.
class Sorter {
 public:
  Sorter(const std::vector<k8s::Manifest>& files, Original original)
      : original_(original), placements_(readPlacements(files)) {
    for (const k8s::Manifest& file : files) {
      file.forEachObject(
          [&](const Object& object) {
            if (object.kind == "ScaledObject")
              scaledObjects_.insert(keyOf(object, object.fields["metadata"]["name"].text()));
            hasPlainHpa_ |=
                object.kind == "HorizontalPodAutoscaler" && scaledObjectBehind(object.fields).empty();
          },
          [](const k8s::Field&) {});
    }
  }

  void convert(const Object& object, Conversion& conversion) const {
    const std::string owner = scaledObjectBehind(object.fields);
    const bool ofKeda = object.kind == "ScaledObject" || !owner.empty();
    const auto leaveOut = [&](std::string_view reason) {
      conversion.leftOut.push_back(fmt::format("{} {} is left out: {}", object.kind,
                                               object.fields["metadata"]["name"].text(), reason));
    };
    if (!owner.empty() && scaledObjects_.contains(keyOf(object, owner))) return;
    if (object.kind == "FederatedHPA" || (!ofKeda && original_ != Original::Kept)) {
      convertHpa(object, placements_, conversion);
    } else if (original_ == Original::Replaced && owner.empty()) {
      convertWithoutKeda(object, conversion);
    } else if (original_ == Original::Replaced) {
      leaveOut("its triggers are in ScaledObject " + owner + ", so convert that");
    } else if (original_ == Original::Suitable && hasPlainHpa_) {
      leaveOut(
          "KEDA's objects must be kept and muted, where the HPAs beside it are deleted. Convert it by "
          "itself");
    } else {
      convertToBorrower(object, conversion);
    }
  }

 private:
  static k8s::Key keyOf(const Object& object, const std::string& name) {
    return {.ns = object.fields["metadata"]["namespace"].text(), .name = name};
  }

  Original original_;
  std::vector<Placement> placements_;
  std::set<k8s::Key> scaledObjects_;
  bool hasPlainHpa_ = false;
};

void convertAutoscaler(const Object& object, Conversion& conversion) {
  const AutoscalerRecord record = decodeAutoscaler(object.fields);
  if (record.fault) throw k8s::FieldError(*record.fault);
  if (const auto& from = record.metricsFrom) {
    conversion.leftOut.push_back(
        fmt::format("Autoscaler {} needs no new HPA. Hand the count back with: {}", record.meta.name,
                    policyPatchCommand(k8s::enumName(from->kind), {.ns = *record.meta.ns, .name = from->name},
                                       record.policy.behavior.value_or(autoscaling::Behavior()))));
    return;
  }
  // Without it an HPA would scale on the rest alone, or on CPU, and lose capacity.
  if (std::ranges::any_of(record.policy.metrics,
                          [](const autoscaling::Metric& each) { return each.query.has_value(); })) {
    conversion.leftOut.push_back(
        "Autoscaler " + record.meta.name +
        " is left out: an HPA cannot query Prometheus; replace that metric with one of an adapter");
    return;
  }
  const auto lose = [&](std::string_view what) {
    conversion.notes.push_back(fmt::format("Autoscaler {} loses {}", record.meta.name, what));
  };
  boost::json::object spec;
  for (const auto& [key, value] : object.fields["spec"].members()) {
    if (!value) continue;
    if (key == "minReplicas" && value.integer() == 0) {
      spec[key] = 1;
      lose(
          "minReplicas 0: the HPA keeps one pod, and does not wake a workload that is asleep, so scale that "
          "to 1.");
    } else if (key == "schedules") {
      for (const k8s::Field& schedule : value.items())
        lose(fmt::format("schedule {}: an HPA has the same bounds at all times.", schedule["name"].text()));
    } else if (key == "scaleTargetRef" || key == "minReplicas" || key == "maxReplicas" || key == "metrics" ||
               key == "behavior") {
      spec[key] = value.json();
    } else if (key == "pools") {
      lose(record.pools[0].thresholds
               ? "pools and their thresholds: the HPA scales only scaleTargetRef, on 80% CPU."
               : "pools: the HPA scales only scaleTargetRef, in one cluster.");
    } else if (key == "dryRun") {
      if (record.dryRun) lose("dryRun: the HPA will write.");
    } else if (key != "calculation" && key != "podSelection") {
      lose(fmt::format("{}: an HPA has no such setting.", key));
    }
  }
  if (record.policy.calculation == autoscaling::Calculation::RolloutAware)
    lose("calculation RolloutAware: an HPA blends all revisions during a release.");
  if (record.overrides.pin) lose("its pin: the HPA keeps to minReplicas and maxReplicas at once.");
  if (record.selectsByOwner) lose("podSelection Owner: an HPA counts every pod with matching labels.");
  conversion.objects.emplace_back(boost::json::object{{"apiVersion", names::hpas().apiVersion},
                                                      {"kind", "HorizontalPodAutoscaler"},
                                                      {"metadata", portableMetadata(object.fields)},
                                                      {"spec", std::move(spec)}});
}

Conversion finished(Conversion conversion, std::string_view sought) {
  if (conversion.objects.empty()) {
    throw k8s::InputError(conversion.leftOut.empty()
                              ? fmt::format("found no {} to convert", sought)
                              : fmt::format("{}", fmt::join(conversion.leftOut, "; ")));
  }
  std::ranges::for_each(conversion.objects, dropNulls);
  return conversion;
}

}  // namespace

boost::json::object portableMetadata(const k8s::Field& object) {
  object.allowOnly({"apiVersion", "kind", "metadata", "spec", "status"});
  const k8s::Field metadata = object["metadata"];
  metadata.allowOnly({"name", "namespace", "labels", "annotations", "uid", "resourceVersion", "generation",
                      "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
                      "ownerReferences", "finalizers", "generateName", "selfLink"});
  boost::json::object portable{{"name", metadata["name"].required().text()}};
  if (metadata["namespace"]) portable["namespace"] = metadata["namespace"].text();
  for (const char* section : {"labels", "annotations"}) {
    boost::json::object entries;
    for (const auto& [key, value] : metadata[section].members()) {
      if (!isLeftBehind(key)) entries[key] = value.text();
    }
    if (!entries.empty()) portable[section] = std::move(entries);
  }
  return portable;
}

boost::json::object autoscalerWith(boost::json::object metadata, boost::json::object spec) {
  return {{"apiVersion", names::autoscalers().apiVersion},
          {"kind", "Autoscaler"},
          {"metadata", std::move(metadata)},
          {"spec", std::move(spec)}};
}

Conversion toAutoscalers(const std::vector<k8s::Manifest>& files, Original original) {
  Conversion conversion;
  const Sorter sorter(files, original);
  for (const k8s::Manifest& file : files) {
    file.forEachObject(
        [&](const Object& object) {
          if (object.kind == "HorizontalPodAutoscaler" || object.kind == "FederatedHPA" ||
              object.kind == "ScaledObject") {
            sorter.convert(object, conversion);
          } else if (object.kind == "CronFederatedHPA") {
            conversion.notes.push_back(
                "CronFederatedHPA " + object.fields["metadata"]["name"].text() +
                " is not converted: write each pair of its rules as one of spec.schedules.");
          } else if (k8s::groupOf(object.apiVersion) == "autoscaling") {
            std::ignore = object.fields["kind"].oneOf({"HorizontalPodAutoscaler"});
          }
        },
        [&](const k8s::Field& config) { convertCloudBolt(config, conversion); });
  }
  return finished(std::move(conversion),
                  "HorizontalPodAutoscaler, ScaledObject, FederatedHPA or CloudBolt Auto-Scaling Config");
}

Conversion toHpas(const std::vector<k8s::Manifest>& files) {
  Conversion conversion;
  for (const k8s::Manifest& file : files) {
    file.forEachObject([&](const Object& object) {
      if (object.kind == "Autoscaler") convertAutoscaler(object, conversion);
    });
  }
  return finished(std::move(conversion), "Autoscaler");
}

}  // namespace rollscale::cli
