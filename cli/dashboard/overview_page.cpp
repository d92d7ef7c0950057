#include "cli/dashboard/overview_page.h"

#include <ranges>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "cli/dashboard/workloads.h"
#include "reconciler/names.h"
#include "strategies/rollout/facts.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostOverviewRows = 200;
constexpr Duration kProbePatience = std::chrono::seconds(3);

std::string titleOf(const WorkloadName& name) {
  return fmt::format("{}/{}{}", name.ns, name.name, name.cluster.empty() ? "" : " in " + name.cluster);
}

std::string describePods(const KnownWorkload& workload) {
  if (workload.rollout) {
    Count available = 0;
    for (const rollout::ReplicaSet& set : workload.rollout->snapshot.replicaSets) available += set.available;
    return fmt::format("{} available, {} wanted", available, replicasOf(workload.rollout->snapshot));
  }
  for (const AutoscalerPointer& scaler : workload.scalers) {
    std::optional<Count> count = scaler->hasPools() ? std::nullopt : scaler->status.currentReplicas;
    for (const pools::Pool& pool : scaler->pools) {
      const auto stored = std::ranges::find(scaler->status.pools, pool.name, &StoredStatus::Pool::name);
      if (stored != scaler->status.pools.end() && pool.cluster == workload.name.cluster &&
          pool.targetName == workload.name.name)
        count = stored->current;
    }
    if (count) return fmt::format("{} wanted", *count);
  }
  return {};
}

Row overviewRow(const KnownWorkload& workload, const std::vector<Remark>& remarks) {
  std::vector<std::string_view> scalers;
  scalers.reserve(workload.scalers.size());
  for (const AutoscalerPointer& scaler : workload.scalers) scalers.push_back(shortKindOf(*scaler));
  Row row = cellsOf({"", workload.name.kind, describePods(workload),
                     fmt::format("{}", fmt::join(scalers, ", ")), "Its autoscaler reports no trouble."});
  row.front() = html(R"(<a href="{}">{}</a>)", workloadLink(workload.name), titleOf(workload.name));
  if (!remarks.empty()) row.back() = renderRemarks(remarks);
  return row;
}

Html overviewTable(Cluster& cluster, const std::string& filter) {
  std::multimap<Attention, Row> ranked;
  for (const WorkloadName& name : allWorkloads(cluster)) {
    if (!boost::icontains(titleOf(name), filter) && !boost::iequals(name.kind, filter)) continue;
    const KnownWorkload workload = lookUpWorkload(cluster, name);
    const std::vector<Remark> remarks = remarksOn(workload, cluster.clock.now());
    ranked.emplace(remarks.empty() ? Attention::Calm : remarks[0].attention, overviewRow(workload, remarks));
  }
  if (ranked.empty()) {
    return filter.empty()
               ? html(
                     R"(<p>There are no Rollouts or autoscaled workloads here yet. <a href="policy">Create a policy</a>.</p>)")
               : html("<p>Nothing matches.</p>");
  }
  std::vector<Row> rows;
  for (auto& [attention, row] : ranked | std::views::take(kMostOverviewRows)) rows.push_back(std::move(row));
  Html content = table({"Name", "Kind", "Pods", "Scaled by", "State"}, rows);
  if (ranked.size() > rows.size())
    content += html(R"(<p class="soft">{} more are not shown. Filter by name to find them.</p>)",
                    ranked.size() - rows.size());
  return content;
}

Page overviewPage(Cluster& cluster, const std::string& filter, const k8s::Response& probe) {
  Readiness caches;
  for (const Readiness& each :
       {cluster.watchRollouts(), cluster.watchAutoscalers(), cluster.watchOtherAutoscalers()}) {
    caches.synced &= each.synced;
    if (caches.problem.empty()) caches.problem = each.problem;
  }
  const std::string problem = caches.problem.empty() && probe.isTransient()
                                  ? "the API server is not answering, at " + probe.problem()
                                  : caches.problem;
  Html content =
      html("<div>{}</div>", problem.empty() ? Html() : notice("This may be out of date: " + problem));
  if (!caches.synced && caches.problem.empty()) {
    content += html(R"(<p aria-busy="true">Loading…</p>)");
  } else if (caches.synced || !allWorkloads(cluster).empty()) {
    content += overviewTable(cluster, filter);
  }
  return dashboardPage(
      cluster.scope().empty() ? "All namespaces" : "Namespace " + cluster.scope(),
      html(
          R"(<form class="row" action="./"><label>Filter by name<input type="search" name="q" value="{}"></label><button>Filter</button></form>{})",
          filter, live(content)));
}

}  // namespace

// A watch on a server that hangs looks like one on a quiet server, so the server is asked something.
void serveOverview(Cluster& cluster, const std::string& filter, const Reply& reply) {
  cluster.api.send(
      {.path = k8s::withQuery(names::hpas().collection(cluster.scope()), {{"limit", "1"}}),
       .metadataOnly = true,
       .timeout = kProbePatience},
      [&cluster, filter, reply](const k8s::Response& probe) { reply(overviewPage(cluster, filter, probe)); });
}

}  // namespace rollscale::cli
