#include "cli/visit.h"

#include <set>

#include "cli/session.h"
#include "k8sclient/api/dispatcher.h"
#include "k8sclient/api/when_all.h"
#include "reconciler/names.h"
#include "simulator/server/file_cluster.h"
#include "simulator/server/link.h"

namespace rollscale::cli {

bool Visit::isSettled() const {
  return std::ranges::all_of(cluster().watchers(), [](const k8s::Watcher* each) {
    return each->synced() || !each->problem().empty();
  });
}

std::vector<Evidence> Visit::gatherFor(const std::vector<AutoscalerPointer>& autoscalers,
                                       Wanted wanted) const {
  std::size_t loaded = 0;
  wait([&] {
    while (loaded < autoscalers.size() && !isLoading(fleet, autoscalers[loaded])) ++loaded;
    return loaded == autoscalers.size() && isSettled();
  });
  k8s::WhenAll<Evidence> all;
  for (const AutoscalerPointer& autoscaler : autoscalers) gather(fleet, autoscaler, wanted, all.slot());
  std::vector<Evidence> evidence;
  all.then([&](std::vector<Evidence> gathered) { evidence = std::move(gathered); });
  wait([&] { return evidence.size() == autoscalers.size(); });
  beforeJudging();
  return evidence;
}

void visitCluster(const CommonFlags& common, const Visitor& visitor) {
  Session session(common);
  k8s::Dispatcher dispatcher(session.api(), session.loop);
  Fleet fleet(dispatcher, session.loop, session.ns, session.members, session.servers);
  visitor({.fleet = fleet,
           .wait = [&](const std::function<bool()>& finished) { session.loop.runUntil(finished); }});
}

void visitFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope, Time now,
                const Visitor& visitor) {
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
  visitor({.fleet = fleet,
           .wait = [&](const std::function<bool()>& finished) { clock.runUntil(finished); },
           .beforeJudging = [&] { clock.advance(now - clock.now()); }});
}

}  // namespace rollscale::cli
