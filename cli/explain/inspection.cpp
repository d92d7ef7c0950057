#include "cli/explain/inspection.h"

#include <set>

#include "cli/explain/autoscaler_explanation.h"
#include "cli/explain/rollout_explanation.h"
#include "k8sclient/api/when_all.h"
#include "reconciler/names.h"
#include "simulator/server/file_cluster.h"
#include "simulator/server/link.h"

namespace rollscale::cli {
namespace {

bool isSettled(const Cluster& cluster) {
  return std::ranges::all_of(cluster.watchers(), [](const k8s::Watcher* each) {
    return each->synced() || !each->problem().empty();
  });
}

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

void focusIfPossible(Cluster& cluster, const Inquiry& inquiry) {
  if (inquiry.name.empty() || cluster.scope().empty()) return;
  cluster.watchAutoscalers();
  cluster.watchOtherAutoscalers();
  std::optional<k8s::Response> reply;
  cluster.api.send({.path = names::rollouts().object({.ns = cluster.scope(), .name = inquiry.name})},
                   [&](k8s::Response response) { reply = std::move(response); });
  inquiry.wait([&] { return reply && isSettled(cluster); });
  const auto scalesOnlyIt = [&](const AutoscalerPointer& each) {
    return each->targetsRollout() && !each->hasPools() && each->target.name == inquiry.name;
  };
  if (reply && reply->ok() && std::ranges::all_of(chooseAutoscalers(cluster, inquiry.name), scalesOnlyIt))
    cluster.focusOn(decodeRollout(k8s::ParsedJson(reply->body).root()));
}

Explanation inspect(Fleet& fleet, const Inquiry& inquiry) {
  Cluster& cluster = fleet.home().cluster;
  cluster.watchAutoscalers();
  cluster.watchOtherAutoscalers();
  cluster.watchRollouts();
  inquiry.wait([&] { return isSettled(cluster); });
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
  std::size_t loaded = 0;
  inquiry.wait([&] {
    while (loaded < autoscalers.size() && !isLoading(fleet, autoscalers[loaded])) ++loaded;
    return loaded == autoscalers.size() && isSettled(cluster);
  });
  k8s::WhenAll<Evidence> all;
  for (const AutoscalerPointer& autoscaler : autoscalers) gather(fleet, autoscaler, {}, all.slot());
  std::vector<Evidence> evidence;
  all.then([&](std::vector<Evidence> gathered) { evidence = std::move(gathered); });
  inquiry.wait([&] { return evidence.size() == autoscalers.size(); });
  inquiry.beforeJudging();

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

Explanation inspectFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope, Inquiry inquiry,
                         Time now) {
  const std::string defaultNamespace = scope.ns.empty() ? "default" : scope.ns;
  // Loading takes a few virtual moments, which must be over by `now`.
  sim::VirtualClock clock(now - std::chrono::seconds(5));
  std::map<std::string, std::vector<sim::FileObject>> byCluster{{"", {}}};
  std::map<std::string, std::set<std::string>> namespacesByMember;
  for (sim::FileObject& object : sim::readObjects(files, defaultNamespace)) {
    const k8s::Field fields(object.value);
    for (const k8s::Field& pool :
         object.kind == "Autoscaler" ? fields["spec"]["pools"].items() : std::vector<k8s::Field>()) {
      if (pool["cluster"])
        namespacesByMember[pool["cluster"].text()].insert(fields["metadata"]["namespace"].text());
    }
    byCluster[fields["metadata"]["annotations"][names::kClusterAnnotation].text()].push_back(
        std::move(object));
  }
  struct Served {
    explicit Served(k8s::Clock& time) : server(time), link(server, time, "explain") {}
    sim::ApiServer server;
    sim::Link link;
  };
  std::map<std::string, Served> servers;
  MemberClusters members;
  for (const auto& [name, namespaces] : namespacesByMember)
    members[name] = {.api = &servers.try_emplace(name, clock).first->second.link, .namespaces = namespaces};
  for (auto& [name, objects] : byCluster)
    serveObjects(std::move(objects), defaultNamespace, now,
                 servers.try_emplace(name, clock).first->second.server);

  Fleet fleet(servers.at("").link, clock, scope.allNamespaces ? "" : scope.ns, members);
  inquiry.wait = [&](const std::function<bool()>& finished) { clock.runUntil(finished); };
  inquiry.beforeJudging = [&] { clock.advance(now - clock.now()); };
  return inspect(fleet, inquiry);
}

}  // namespace rollscale::cli
