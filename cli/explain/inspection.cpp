#include "cli/explain/inspection.h"

#include <set>

#include "cli/explain/autoscaler_explanation.h"
#include "cli/explain/rollout_explanation.h"
#include "reconciler/names.h"

namespace rollscale::cli {
namespace {

std::vector<RolloutView> viewRollouts(Cluster& cluster, const Inquiry& inquiry,
                                      const std::vector<AutoscalerPointer>& autoscalers) {
  std::set<k8s::Key> targets;
  for (const AutoscalerPointer& autoscaler : autoscalers) {
    for (const pools::Pool& pool : autoscaler->pools) {
      if (autoscaler->targetsRollout()) targets.insert({.ns = *autoscaler->meta.ns, .name = pool.targetName});
    }
  }
  std::vector<RolloutView> views;
  for (const auto& record : cluster.rollouts.store.all()) {
    if (!inquiry.name.empty() && record->meta.name != inquiry.name && !targets.contains(record->meta.key()))
      continue;
    RolloutView& view = views.emplace_back(viewRollout(cluster, record, replicaSetsOf(cluster, *record)));
    if (inquiry.replicas) view.snapshot.spec.replicas = inquiry.replicas;
  }
  return views;
}

void appendSection(const Lines& section, Lines& text) {
  if (!text.empty()) text.emplace_back();
  text.insert(text.end(), section.begin(), section.end());
}

}  // namespace

std::vector<AutoscalerPointer> chooseAutoscalers(Cluster& cluster, const std::string& name) {
  std::vector<AutoscalerPointer> chosen;
  for (const auto* store : {&cluster.autoscalers.store, &cluster.hpas.store}) {
    for (const AutoscalerPointer& each : store->all()) {
      if (name.empty() || each->meta.name == name ||
          std::ranges::find(each->pools, name, &pools::Pool::targetName) != each->pools.end())
        chosen.push_back(each);
    }
  }
  return chosen;
}

void focusIfPossible(const Visit& visit, const Inquiry& inquiry) {
  Cluster& cluster = visit.cluster();
  if (inquiry.name.empty() || cluster.scope().empty()) return;
  cluster.watchAutoscalers();
  cluster.watchOtherAutoscalers();
  std::optional<k8s::Response> reply;
  cluster.api.send({.path = names::rollouts().object({.ns = cluster.scope(), .name = inquiry.name})},
                   [&](k8s::Response response) { reply = std::move(response); });
  visit.wait([&] { return reply && visit.isSettled(); });
  const auto scalesOnlyIt = [&](const AutoscalerPointer& each) {
    return each->targetsRollout() && !each->hasPools() && each->target.name == inquiry.name;
  };
  if (reply && reply->ok() && std::ranges::all_of(chooseAutoscalers(cluster, inquiry.name), scalesOnlyIt))
    cluster.focusOn(decodeRollout(k8s::ParsedJson(reply->body).root()));
}

Explanation inspect(const Visit& visit, const Inquiry& inquiry) {
  Fleet& fleet = visit.fleet;
  Cluster& cluster = visit.cluster();
  cluster.watchAutoscalers();
  cluster.watchOtherAutoscalers();
  cluster.watchRollouts();
  visit.wait([&] { return visit.isSettled(); });
  if (const Readiness rollouts = cluster.watchRollouts(); !rollouts.synced)
    throw std::runtime_error(rollouts.problem);
  for (const Readiness& others : {cluster.watchAutoscalers(), cluster.watchOtherAutoscalers()}) {
    if (!others.synced) printNote(others.problem);
  }

  const std::vector<AutoscalerPointer> autoscalers = chooseAutoscalers(cluster, inquiry.name);
  if (viewRollouts(cluster, inquiry, autoscalers).empty() && autoscalers.empty()) {
    throw k8s::InputError("found no Rollout, Autoscaler or HorizontalPodAutoscaler" +
                          (inquiry.name.empty() ? "" : " for \"" + inquiry.name + "\"") +
                          (cluster.scope().empty() ? "" : " in namespace " + cluster.scope()));
  }
  const std::vector<Evidence> evidence = visit.gatherFor(autoscalers);

  Explanation explanation;
  boost::json::array decisions;
  // Each must have claimed its pods before any can tell that they are shared.
  PodClaims claims;
  for (const bool judging : {false, true}) {
    for (std::size_t index = 0; index < autoscalers.size(); ++index) {
      const Reasoning reasoning = previewStep(fleet, autoscalers[index], evidence[index], &claims);
      if (!judging) continue;
      const std::optional<Count> stock = stockAnswer(fleet, reasoning, evidence[index]);
      appendSection(explainAutoscaler(reasoning, stock), explanation.text);
      decisions.push_back(encodeAutoscalerExplanation(reasoning, stock));
    }
  }
  boost::json::array rollouts;
  for (const RolloutView& view : viewRollouts(cluster, inquiry, autoscalers)) {
    appendSection(explainRollout(view), explanation.text);
    rollouts.push_back(encodeRolloutExplanation(view));
  }
  explanation.json = {{"rollouts", std::move(rollouts)}, {"autoscalers", std::move(decisions)}};
  return explanation;
}

Explanation inspectFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope,
                         const Inquiry& inquiry, Time now) {
  Explanation explanation;
  visitFiles(files, scope, now, [&](const Visit& visit) { explanation = inspect(visit, inquiry); });
  return explanation;
}

}  // namespace rollscale::cli
