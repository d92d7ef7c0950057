#include "cli/dashboard/workloads.h"

#include <fmt/core.h>

#include "cli/explain/rollout_explanation.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

namespace rollscale::cli {
namespace {

using enum Attention;

void remarkOnRollout(const RolloutView& view, std::vector<Remark>& remarks) {
  const rollout::Snapshot& snapshot = view.snapshot;
  Count available = 0;
  for (const rollout::ReplicaSet& set : snapshot.replicaSets) {
    available += set.available;
    if (!set.failure.empty())
      remarks.push_back({Trouble, fmt::format("{} cannot create pods: {}.", set.name, set.failure)});
  }
  if (!snapshot.spec.problem.empty())
    remarks.push_back({Trouble, "Its spec is invalid: " + snapshot.spec.problem + "."});
  if (isAborted(snapshot)) {
    remarks.push_back({Trouble, "Its release was aborted."});
  } else if (snapshot.status.phase == "Degraded") {
    remarks.push_back({Trouble, "It is degraded: " + snapshot.status.message + "."});
  }
  if (available < replicasOf(snapshot))
    remarks.push_back(
        {Trouble, fmt::format("Only {} of {} pods are available.", available, replicasOf(snapshot))});
  const Lines release = describeRelease(view);
  const Attention attention = release.empty() ? Calm : Moving;
  remarks.push_back({attention, describeStrategy(snapshot) + "."});
  for (const std::string& sentence : release) remarks.push_back({attention, sentence});
}

void remarkOnScaler(const AutoscalerRecord& scaler, Time now, std::vector<Remark>& remarks) {
  const auto add = [&](Attention attention, const std::string& text) {
    remarks.push_back({attention, fmt::format("{} {}: {}.", shortKindOf(scaler), scaler.meta.name, text)});
  };
  const bool isOurs = scaler.kind == AutoscalerRecord::Kind::Autoscaler;
  if (scaler.fault) {
    add(Trouble, scaler.fault->what());
    return;
  }
  if (scaler.keda) {
    if (!scaler.keda->pausedBy.empty()) add(Moving, "it is paused by " + scaler.keda->pausedBy);
    for (const StoredStatus::Condition& each : scaler.status.conditions) {
      if (*each.type == (each.holds ? "Fallback" : "Ready"))
        add(Trouble, each.message->empty() ? *each.reason : *each.message);
    }
    return;
  }
  if (isOurs && scaler.status.conditions.empty()) add(Trouble, "no operator has acted on it");
  if (const std::optional<bounds::Pin>& pin = scaler.overrides.pin; pin && pin->until > now)
    add(Moving, describe(*pin));
  for (const StoredStatus::Condition& each : scaler.status.conditions) {
    if (*each.reason == "TooManyReplicas") {
      add(Trouble,
          fmt::format("it needs more than its maximum of {} pods",
                      scaler.status.bounds ? scaler.status.bounds->maximum : scaler.policy.maxReplicas));
    } else if (isTrouble({.type = *each.type, .holds = each.holds, .reason = *each.reason})) {
      add(Trouble, each.message->empty() ? *each.reason : *each.message);
    } else if (!each.message->empty() && *each.type != "Pinned") {
      add(Moving, *each.type == "Asleep" ? "it sleeps, and " + *each.message : *each.message);
    }
  }
}

}  // namespace

std::string_view shortKindOf(const AutoscalerRecord& scaler) {
  return scaler.kind == AutoscalerRecord::Kind::HorizontalPodAutoscaler ? "HPA" : scaler.kindName();
}

std::set<WorkloadName> allWorkloads(const Cluster& cluster) {
  std::set<WorkloadName> names;
  for (const auto& rollout : cluster.rollouts.store.all())
    names.insert(
        {.ns = *rollout->meta.ns, .group = "argoproj.io", .kind = "Rollout", .name = rollout->meta.name});
  for (const auto* watched : {&cluster.autoscalers, &cluster.scaledObjects, &cluster.hpas}) {
    for (const AutoscalerPointer& scaler : watched->store.all()) {
      for (const pools::Pool& pool : scaler->pools) names.insert(workloadOf(*scaler, pool));
    }
  }
  return names;
}

KnownWorkload lookUpWorkload(Cluster& cluster, const WorkloadName& name) {
  KnownWorkload workload{.name = name};
  if (const auto record = name.kind == "Rollout" && name.cluster.empty()
                              ? cluster.rollouts.store.find(name.ns, name.name)
                              : nullptr)
    workload.rollout = viewRollout(cluster, record, replicaSetsOf(cluster, *record));
  for (const auto& [index, watched] : {std::pair(&cluster.autoscalersByTarget, &cluster.autoscalers),
                                       {&cluster.scaledObjectsByTarget, &cluster.scaledObjects},
                                       {&cluster.hpasByTarget, &cluster.hpas}}) {
    for (const AutoscalerRecord* scaler : index->at(name))
      workload.scalers.push_back(watched->store.find(scaler->meta.key()));
  }
  return workload;
}

std::vector<Remark> remarksOn(const KnownWorkload& workload, Time now) {
  std::vector<Remark> remarks;
  if (workload.rollout) remarkOnRollout(*workload.rollout, remarks);
  for (const AutoscalerPointer& scaler : workload.scalers) remarkOnScaler(*scaler, now, remarks);
  std::vector<Remark> ranked;
  for (const Attention attention : {Trouble, Moving, Calm})
    std::ranges::copy_if(remarks, std::back_inserter(ranked),
                         [&](const Remark& each) { return each.attention == attention; });
  return ranked;
}

Html renderRemarks(const std::vector<Remark>& remarks) {
  Html text;
  for (const Remark& remark : remarks) {
    if (text.text.empty() && remark.attention == Trouble)
      text = html(R"(<b class="bad">Needs attention.</b> )");
    text += remark.attention == Trouble ? html(R"(<span class="bad">{}</span> )", remark.text)
                                        : html("{} ", remark.text);
  }
  return text;
}

}  // namespace rollscale::cli
