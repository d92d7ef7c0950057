#include "cli/convert/karmada.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rollscale::cli {
namespace {

// One without names matches all of `otherwise`.
std::vector<std::string> clusterNamesOf(const k8s::Field& affinity, const std::vector<std::string>& otherwise,
                                        Placement& placement) {
  affinity.allowOnly({"clusterNames", "exclude", "labelSelector", "fieldSelector"});
  if (affinity["labelSelector"] || affinity["fieldSelector"])
    placement.obstacle = "it chooses clusters by selector, and pools need their names";
  std::vector<std::string> names = affinity["clusterNames"].texts();
  if (names.empty()) names = otherwise;
  for (const std::string& excluded : affinity["exclude"].texts()) std::erase(names, excluded);
  return names;
}

Placement decodePlacement(const k8s::Field& policy) {
  const k8s::Field fields = policy["spec"]["placement"];
  const k8s::Field scheduling = fields["replicaScheduling"];
  const k8s::Field preference = scheduling["weightPreference"];
  fields.allowOnly({"clusterAffinity", "clusterAffinities", "clusterTolerations", "spreadConstraints",
                    "replicaScheduling", "workloadAffinity"});
  scheduling.allowOnly({"replicaSchedulingType", "replicaDivisionPreference", "weightPreference"});
  preference.allowOnly({"staticWeightList", "dynamicWeight"});
  Placement placement{.policy = policy["metadata"]["name"].text()};
  const std::vector<std::string> allowed = clusterNamesOf(fields["clusterAffinity"], {}, placement);
  const std::vector<std::string> excluded = fields["clusterAffinity"]["exclude"].texts();
  // A cluster takes the largest weight among the rules that match it, and one that none matches is left out.
  for (const k8s::Field& rule : preference["staticWeightList"].items()) {
    rule.allowOnly({"targetCluster", "weight"});
    if (allowed.empty() && rule["targetCluster"]["clusterNames"].items().empty())
      placement.obstacle =
          "a weight applies to clusters that it does not name; list them in clusterAffinity.clusterNames";
    for (const std::string& cluster : clusterNamesOf(rule["targetCluster"], allowed, placement)) {
      if ((!allowed.empty() && std::ranges::count(allowed, cluster) == 0) ||
          std::ranges::count(excluded, cluster) > 0)
        continue;
      placement.weights[cluster] =
          std::max(placement.weights[cluster], rule["weight"].required().integer(1).value_or(1));
    }
  }
  if (placement.weights.empty()) {
    for (const std::string& cluster : allowed) placement.weights[cluster] = 1;
  }
  if (placement.weights.empty()) placement.obstacle = "it names no clusters";
  if (fields["clusterAffinities"])
    placement.obstacle = "it has clusterAffinities; write those as pools with burstInto";
  if (preference["dynamicWeight"] || scheduling["replicaDivisionPreference"].text() == "Aggregated")
    placement.obstacle = "it divides replicas by free capacity, not by static weights";
  if (!scheduling || scheduling["replicaSchedulingType"].text() == "Duplicated")
    placement.obstacle = "it duplicates the replicas in every cluster instead of dividing them";
  for (const char* key : {"clusterTolerations", "spreadConstraints", "workloadAffinity"}) {
    if (fields[key]) placement.ignored.emplace_back(key);
  }
  return placement;
}

}  // namespace

std::vector<Placement> readPlacements(const std::vector<k8s::Manifest>& files) {
  std::vector<Placement> placements;
  for (const k8s::Manifest& file : files) {
    file.forEachObject(
        [&](const k8s::Manifest::Object& object) {
          if (!object.kind.ends_with("PropagationPolicy")) return;
          for (const k8s::Field& selector : object.fields["spec"]["resourceSelectors"].items()) {
            Placement& placement = placements.emplace_back(decodePlacement(object.fields));
            placement.ns = (selector["namespace"] ? selector : object.fields["metadata"])["namespace"].text();
            placement.kind = selector["kind"].text();
            placement.name = selector["name"].text();
            if (placement.name.empty() && selector["labelSelector"])
              placement.obstacle = "it selects workloads by label; name the workload";
          }
        },
        [](const k8s::Field&) {});
  }
  return placements;
}

void addFederatedPools(const k8s::Field& federatedHpa, const std::vector<Placement>& placements,
                       boost::json::object& spec, std::vector<std::string>& notes) {
  const k8s::Field target = federatedHpa["spec"]["scaleTargetRef"];
  const std::string ns = federatedHpa["metadata"]["namespace"].text();
  const std::string name = "FederatedHPA " + federatedHpa["metadata"]["name"].text();
  const Placement* chosen = nullptr;
  for (const Placement& each : placements) {
    const bool applies = each.kind == target["kind"].text() &&
                         (each.name.empty() || each.name == target["name"].text()) &&
                         (each.ns.empty() || ns.empty() || each.ns == ns);
    if (!applies || (chosen && each.name.empty() && !chosen->name.empty())) continue;
    if (chosen && chosen->name == each.name)
      target.fail("both " + chosen->policy + " and " + each.policy +
                  " place it; give only the PropagationPolicy that is in force");
    chosen = &each;
  }
  if (!chosen) {
    notes.push_back(
        name +
        ": no PropagationPolicy was given for its target, so it has no pools and scales one cluster only.");
    return;
  }
  if (!chosen->obstacle.empty())
    target.fail("PropagationPolicy " + chosen->policy + " cannot be converted: " + chosen->obstacle);
  boost::json::array& pools = spec["pools"].emplace_array();
  for (const auto& [cluster, weight] : chosen->weights)
    pools.push_back(boost::json::object{{"name", cluster}, {"cluster", cluster}, {"weight", weight}});
  notes.push_back(name +
                  ": start rollscale with a --member for each pool's cluster, and stop Karmada from setting "
                  "the replicas there.");
  if (!chosen->ignored.empty())
    notes.push_back(
        fmt::format("{}: pools have no equivalent of {}.", name, fmt::join(chosen->ignored, ", ")));
}

}  // namespace rollscale::cli
