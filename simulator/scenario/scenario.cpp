#include "simulator/scenario/scenario.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "reconciler/records/autoscaler_record.h"

namespace rollscale::sim {
namespace {

void checkTargets(const Contender& contender, const std::vector<FileObject>& objects) {
  const AutoscalerRecord record = decodeAutoscaler(k8s::Field(contender.autoscaler));
  if (record.fault) throw k8s::InputError(contender.label + ": " + record.fault->what());
  if (record.metricsFrom)
    throw k8s::InputError(
        contender.label +
        " has metricsFrom; give the HPA with compare instead, or what convert --replace-keda prints");
  for (const pools::Pool& pool : record.pools) {
    if (!findObject(objects, record.target.kind, {.ns = *record.meta.ns, .name = pool.targetName}))
      throw k8s::InputError(fmt::format("{} scales {} {}, which is in none of them", contender.label,
                                        record.target.kind, pool.targetName));
  }
}

// With as much of its kind and namespace as tells it from the other policies.
std::string distinctName(const FileObject& policy, const std::vector<FileObject>& objects) {
  const k8s::Field metadata = k8s::Field(policy.value)["metadata"];
  bool needsKind = false;
  bool needsNamespace = false;
  for (const FileObject& other : objects) {
    const k8s::Field theirs = k8s::Field(other.value)["metadata"];
    if (!other.kind.ends_with("Autoscaler") || theirs["name"].text() != metadata["name"].text()) continue;
    needsKind |= other.kind != policy.kind;
    needsNamespace |= theirs["namespace"].text() != metadata["namespace"].text();
  }
  const std::string_view kind = policy.kind == "Autoscaler" ? "Autoscaler " : "HPA ";
  return fmt::format("{}{}{}", needsKind ? kind : "",
                     needsNamespace ? metadata["namespace"].text() + "/" : "", metadata["name"].text());
}

}  // namespace

const FileObject* findObject(const std::vector<FileObject>& objects, const std::string& kind,
                             const k8s::Key& key) {
  const auto found = std::find_if(objects.rbegin(), objects.rend(), [&](const FileObject& each) {
    const k8s::Field metadata = k8s::Field(each.value)["metadata"];
    return each.kind == kind && metadata["name"].text() == key.name && metadata["namespace"].text() == key.ns;
  });
  return found == objects.rend() ? nullptr : &*found;
}

double loadAt(const std::vector<LoadPoint>& load, Duration at) {
  const auto next = std::ranges::upper_bound(load, at, {}, &LoadPoint::at);
  if (next == load.begin()) return next->requests;
  const LoadPoint& last = *std::prev(next);
  if (next == load.end() || !next->ramp) return last.requests;
  return std::lerp(
      last.requests, next->requests,
      static_cast<double>((at - last.at).count()) / static_cast<double>((next->at - last.at).count()));
}

std::vector<Contender> contendersAmong(const std::vector<FileObject>& objects,
                                       const std::vector<std::string>& calculations) {
  std::vector<Contender> contenders;
  for (const FileObject& object : objects) {
    if (!object.kind.ends_with("Autoscaler")) continue;
    const k8s::Field fields(object.value);
    std::string own = object.kind == "Autoscaler" ? fields["spec"]["calculation"].text() : "Kubernetes";
    if (own.empty()) own = "RolloutAware";
    for (const std::string& calculation : calculations.empty() ? std::vector{own} : calculations) {
      Contender contender{.label = fmt::format("{} ({})", distinctName(object, objects),
                                               calculation == "Kubernetes" ? "stock HPA" : calculation),
                          .autoscaler = object.value,
                          .source = static_cast<std::size_t>(&object - objects.data())};
      contender.autoscaler.as_object().erase("status");
      contender.autoscaler.at("spec").as_object()["calculation"] = calculation;
      contender.autoscaler.at("spec").as_object().erase("dryRun");
      checkTargets(contender, objects);
      contenders.push_back(std::move(contender));
    }
  }
  if (contenders.empty())
    throw k8s::InputError("none of them has an Autoscaler or a HorizontalPodAutoscaler");
  return contenders;
}

}  // namespace rollscale::sim
