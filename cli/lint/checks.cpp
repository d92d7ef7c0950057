#include "cli/lint/checks.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "cli/lint/metric_checks.h"
#include "cli/lint/override_checks.h"
#include "reconciler/autoscaler/borrowed_policy.h"
#include "reconciler/names.h"
#include "reconciler/records/hpa_versions.h"

namespace rollscale::cli {
namespace {

using Kind = AutoscalerRecord::Kind;

// Nothing for an object of another kind. Throws a FieldError for one that the cluster would refuse.
std::optional<AutoscalerRecord> decodeAnyAutoscaler(const Declared& object) {
  if (object.kind == "ScaledObject") return decodeScaledObject(object.fields);
  if (boost::iequals(object.kind, "HorizontalPodAutoscaler")) {
    std::ignore = object.fields["kind"].oneOf({"HorizontalPodAutoscaler"});
    boost::json::value upgraded = object.fields.json();
    upgraded.as_object()["spec"] = hpaSpecAsV2(object.fields, object.apiVersion);
    return decodeHpa(k8s::Field(upgraded));
  }
  const bool ours = object.name.group == "rollscale.dev" || object.name.group == "autoscaling";
  if (!ours || !boost::iequals(object.kind, "Autoscaler")) return std::nullopt;
  std::ignore = object.fields["kind"].oneOf({"Autoscaler"});
  std::ignore = object.fields["apiVersion"].oneOf({names::autoscalers().apiVersion});
  AutoscalerRecord record = decodeAutoscaler(object.fields);
  if (record.fault) throw k8s::FieldError(*record.fault);
  return record;
}

bool hasPodTemplate(const Declared& object) {
  const boost::json::value& root = object.fields.json();
  boost::system::error_code ignored;
  return root.find_pointer("/spec/template", ignored) || root.find_pointer("/spec/workloadRef", ignored);
}

// KEDA can adopt an HPA by its name.
bool isHpaOf(const Declared& hpa, const Declared& scaledObject) {
  if (hpa.kind != "HorizontalPodAutoscaler" || scaledObject.kind != "ScaledObject") return false;
  const std::shared_ptr<const KedaSettings> keda = decodeScaledObject(scaledObject.fields).keda;
  return keda && keda->hpaName == hpa.name.name;
}

class Linter {
 public:
  Linter(const Inventory& inventory, Findings& findings) : inventory_(inventory), findings_(findings) {}

  void check(const Declared& autoscaler, AutoscalerRecord record) {
    checkMetrics(autoscaler, record.policy, findings_);
    if (record.kind == Kind::Autoscaler) checkOverrides(autoscaler, record, findings_);
    const k8s::Field spec = autoscaler.fields["spec"];
    for (std::size_t pool = 0; pool < record.pools.size(); ++pool) {
      const k8s::Field at = record.hasPools() ? spec["pools"].items()[pool] : spec["scaleTargetRef"];
      WorkloadName name = workloadOf(record, record.pools[pool]);
      name.ns = autoscaler.name.ns;
      if (name.cluster.empty()) name.cluster = autoscaler.name.cluster;
      const Declared* workload = inventory_.find(name, autoscaler);
      if (record.metricsFrom) checkLender(name, autoscaler, record);
      if (!record.dryRun && !record.metricsFrom && scaledObjectBehind(autoscaler.fields).empty())
        claim(name, workload, autoscaler, at);
      // Of KEDA's own objects, only the claim is our business.
      if (record.kind == Kind::ScaledObject) continue;
      if (workload) {
        findings_.decodes(*workload, [&] { checkWorkload(*workload, autoscaler, record); });
      } else {
        reportAbsent(name, autoscaler, at);
      }
    }
  }

 private:
  void claim(WorkloadName name, const Declared* workload, const Declared& autoscaler, const k8s::Field& at) {
    if (name.ns.empty() && workload) name.ns = workload->name.ns;
    const Declared& first = *claims_.try_emplace(name, &autoscaler).first->second;
    // The same one in two files is applied once.
    if (first.title() == autoscaler.title() || isHpaOf(first, autoscaler) || isHpaOf(autoscaler, first))
      return;
    findings_.mistake(
        autoscaler, at,
        fmt::format("{} and {} both scale {} {}", first.title(), autoscaler.title(), name.kind, name.name),
        first.kind == "Autoscaler" || autoscaler.kind == "Autoscaler"
            ? "keep one, or set dryRun: true on the Autoscaler while you compare them"
            : "keep one, with the metrics of both");
  }

  // It also lends the record an HPA's metrics, so that they are checked as the Autoscaler reads them.
  void checkLender(const WorkloadName& target, const Declared& autoscaler, AutoscalerRecord& record) {
    const AutoscalerRecord::MetricsFrom& from = *record.metricsFrom;
    const k8s::Field at = autoscaler.fields["spec"]["metricsFrom"];
    WorkloadName name = autoscaler.name;
    name.group =
        k8s::groupOf((from.kind == Kind::ScaledObject ? names::scaledObjects() : names::hpas()).apiVersion);
    name.kind = k8s::enumName(from.kind);
    name.name = from.name;
    const Declared* lender = inventory_.find(name, autoscaler);
    if (!lender) {
      findings_.mistake(autoscaler, at,
                        fmt::format("{} refers to {} {}, which is not among the files", autoscaler.title(),
                                    name.kind, name.name),
                        "correct the name, or add its file with -f");
      return;
    }
    findings_.decodes(*lender, [&] {
      const AutoscalerRecord lent = decodeAnyAutoscaler(*lender).value();
      record.policy.metrics = lent.policy.metrics;
      if (const std::string problem = whyItCannotLend(lent, target); !problem.empty())
        findings_.mistake(autoscaler, at,
                          fmt::format("{} cannot take its metrics from {}: {}", autoscaler.title(),
                                      lender->title(), problem),
                          "correct that, or remove the Autoscaler");
    });
  }

  void reportAbsent(const WorkloadName& name, const Declared& referrer, const k8s::Field& at) {
    const std::string wanted = fmt::format("{} refers to {} {}", referrer.title(), name.kind, name.name);
    const Declared* elsewhere = nullptr;
    for (const Declared* other : inventory_.named(name.name)) {
      if (other->name.isOfKind(name)) {
        elsewhere = other;
      } else if (other != &referrer && mayShareNamespace(other->name, name) && hasPodTemplate(*other)) {
        findings_.mistake(
            referrer, at,
            fmt::format("{} in the API group \"{}\", but {} is a {} of {}", wanted, name.group, name.name,
                        other->kind, other->apiVersion),
            fmt::format("refer to it with apiVersion: {} and kind: {}", other->apiVersion, other->kind));
        return;
      }
    }
    if (name.cluster != referrer.name.cluster) {
      findings_.warning(referrer, at,
                        fmt::format("{} in cluster {}, which is not among the files", wanted, name.cluster),
                        "add its file to have it checked");
    } else if (elsewhere && !mayShareNamespace(elsewhere->name, name)) {
      findings_.mistake(
          referrer, at,
          fmt::format("{} in namespace {}, but that is in {}", wanted, name.ns, elsewhere->name.ns),
          "put both in one namespace");
    } else {
      findings_.mistake(referrer, at, wanted + ", which is not among the files",
                        "correct the name, or add its file with -f");
    }
  }

  void checkWorkload(const Declared& workload, const Declared& autoscaler, const AutoscalerRecord& record) {
    if (workload.kind == "DaemonSet" || workload.kind == "Job" || workload.kind == "CronJob") {
      findings_.mistake(
          autoscaler, autoscaler.fields["spec"]["scaleTargetRef"]["kind"],
          fmt::format("{} scales {}, which has no /scale", autoscaler.title(), workload.title()),
          "scale a Deployment, a StatefulSet or a Rollout");
      return;
    }
    checkHold(workload, findings_);
    const k8s::Field replicas = workload.fields["spec"]["replicas"];
    // In a dump, the count is the autoscaler's own.
    if (replicas && !record.dryRun && !workload.fields["metadata"]["resourceVersion"]) {
      findings_.warning(workload, replicas,
                        fmt::format("{} is autoscaled, but each sync sets it back to {} replicas",
                                    workload.title(), replicas.text()),
                        "remove replicas, or have your GitOps tool ignore it");
    }
    const Declared* holder = record.targetsRollout() ? checkRollout(workload, autoscaler, record) : &workload;
    if (holder && (record.kind == Kind::Autoscaler || !isMuted(record.policy)))
      findings_.decodes(*holder,
                        [&] { checkMetricsOn(*holder, autoscaler, record.policy, inventory_, findings_); });
  }

  // Returns the object that has its pod template, if that is there.
  const Declared* checkRollout(const Declared& workload, const Declared& autoscaler,
                               const AutoscalerRecord& record) {
    const RolloutRecord decoded = decodeRollout(workload.fields);
    if (decoded.fault) throw k8s::FieldError(*decoded.fault);
    const auto* canary = std::get_if<rollout::Canary>(&decoded.spec.strategy);
    if (canary && canary->routing && record.policy.calculation == autoscaling::Calculation::Kubernetes &&
        !isMuted(record.policy)) {
      findings_.warning(autoscaler, autoscaler.fields["spec"]["scaleTargetRef"],
                        fmt::format("{} averages the stable and canary pods of {}, whose traffic is routed, "
                                    "so a release can drive it to maxReplicas or hide an overloaded canary",
                                    autoscaler.title(), workload.title()),
                        record.kind == Kind::Autoscaler ? "remove calculation: Kubernetes"
                                                        : "make it an Autoscaler with rollscale convert");
    }
    if (!decoded.workloadRef) return &workload;
    WorkloadName name = workload.name;
    name.kind = decoded.workloadRef->kind;
    name.group = k8s::groupOf(templateResource(name.kind).apiVersion);
    name.name = decoded.workloadRef->name;
    const Declared* holder = inventory_.find(name, workload);
    if (!holder) reportAbsent(name, workload, workload.fields["spec"]["workloadRef"]);
    return holder;
  }

  const Inventory& inventory_;
  Findings& findings_;
  std::map<WorkloadName, const Declared*> claims_;
};

}  // namespace

LintResult checkAutoscalers(const Inventory& inventory) {
  LintResult result;
  Linter linter(inventory, result.findings);
  for (const Declared& object : inventory.all()) {
    std::optional<AutoscalerRecord> record;
    const bool valid = result.findings.decodes(object, [&] { record = decodeAnyAutoscaler(object); });
    if (record || !valid) ++result.autoscalers;
    if (record) result.findings.decodes(object, [&] { linter.check(object, *record); });
  }
  return result;
}

}  // namespace rollscale::cli
