#include "cli/dashboard/overview_page.h"

#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/rollout/rollout_view.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostOverviewRows = 200;

enum class Attention : std::uint8_t { Trouble, Moving, Calm };

struct OverviewRow {
  Attention attention = Attention::Calm;
  k8s::Key key;
  std::string_view kind;
  std::string link;
  std::string count;
  std::string state;
};

OverviewRow rolloutRow(Cluster& cluster, const std::shared_ptr<const RolloutRecord>& record) {
  const RolloutView view = viewRollout(cluster, record, replicaSetsOf(cluster, *record));
  const rollout::Snapshot& snapshot = view.snapshot;
  Count available = 0;
  for (const rollout::ReplicaSet& set : snapshot.replicaSets) available += set.available;
  const bool held = record->hold.isOn(snapshot.now);
  OverviewRow row{
      .attention = isPromoted(snapshot.status) && !held ? Attention::Calm : Attention::Moving,
      .key = record->meta.key(),
      .kind = "Rollout",
      .link = workloadLink(
          {.ns = *record->meta.ns, .group = "argoproj.io", .kind = "Rollout", .name = record->meta.name}),
      .count = fmt::format("{} available, {} wanted", available, replicasOf(snapshot)),
      .state = describeStrategy(snapshot) + (held ? ", on hold" : "")};
  if (available < replicasOf(snapshot) || isAborted(snapshot) || snapshot.status.phase == "Degraded" ||
      !snapshot.spec.problem.empty())
    row.attention = Attention::Trouble;
  return row;
}

OverviewRow autoscalerRow(const AutoscalerRecord& record) {
  const StoredStatus& status = record.status;
  OverviewRow row{
      .attention = status.conditions.empty() ? Attention::Trouble : Attention::Calm,
      .key = record.meta.key(),
      .kind = "Autoscaler",
      .link = workloadLink(workloadOf(record, record.pools[0])),
      .count = status.desiredReplicas ? fmt::format("{} desired", *status.desiredReplicas) : "",
      .state = status.conditions.empty() ? "No operator has acted on it" : "Following its metrics"};
  if (status.holds("Asleep")) row.state = "Asleep";
  if (status.bounds && !status.bounds->setBy->empty()) {
    row.attention = Attention::Moving;
    row.state = "Its bounds are " + describe(*status.bounds);
  }
  for (const StoredStatus::Condition& condition : status.conditions) {
    const bool trouble =
        isTrouble({.type = *condition.type, .holds = condition.holds, .reason = *condition.reason}) ||
        *condition.reason == "TooManyReplicas";
    const bool notable = *condition.type == "Observing" || *condition.type == "SimulatedLoad" ||
                         *condition.reason == "ScalingDisabled";
    if (row.attention == Attention::Trouble || (!trouble && !notable)) continue;
    row.attention = trouble ? Attention::Trouble : Attention::Moving;
    row.state = *condition.type + ": " + *condition.reason;
  }
  return row;
}

Html overviewTable(Cluster& cluster, const std::string& filter) {
  std::vector<OverviewRow> rows;
  const auto wanted = [&](const k8s::Meta& meta) {
    return meta.key().text().find(filter) != std::string::npos;
  };
  for (const auto& record : cluster.rollouts.store.all()) {
    if (wanted(record->meta)) rows.push_back(rolloutRow(cluster, record));
  }
  for (const auto& record : cluster.autoscalers.store.all()) {
    if (wanted(record->meta)) rows.push_back(autoscalerRow(*record));
  }
  if (rows.empty())
    return filter.empty()
               ? html(
                     R"(<p>There are no Rollouts or Autoscalers here yet. <a href="policy">Create a policy</a>.</p>)")
               : html("<p>Nothing matches.</p>");
  std::ranges::sort(rows, {}, [](const OverviewRow& row) { return std::tie(row.attention, row.key); });
  Html body;
  for (const OverviewRow& row : std::span(rows).first(std::min(rows.size(), kMostOverviewRows))) {
    body +=
        html(R"(<tr><td><a href="{}">{}</a></td><td>{}</td><td>{}</td><td class="{}">{}{}</td></tr>)",
             row.link, row.key.text(), row.kind, row.count, row.attention == Attention::Trouble ? "bad" : "",
             row.attention == Attention::Trouble ? "Needs attention. " : "", row.state);
  }
  Html content = table({"Name", "Kind", "Pods", "State"}, body);
  if (rows.size() > kMostOverviewRows)
    content += html(R"(<p class="soft">{} more are not shown. Filter by name to find them.</p>)",
                    rows.size() - kMostOverviewRows);
  return content;
}

}  // namespace

Page overviewPage(Cluster& cluster, const std::string& filter) {
  Html live;
  bool loading = false;
  bool failed = false;
  for (const Readiness& readiness : {cluster.watchRollouts(), cluster.watchAutoscalers()}) {
    if (!readiness.problem.empty()) live += notice(readiness.problem);
    loading |= !readiness.synced && readiness.problem.empty();
    failed |= !readiness.synced && cluster.rollouts.store.all().empty();
  }
  if (loading) {
    live += html(R"(<p aria-busy="true">Loading…</p>)");
  } else if (!failed) {
    live += overviewTable(cluster, filter);
  }
  return dashboardPage(
      cluster.scope().empty() ? "All namespaces" : "Namespace " + cluster.scope(),
      html(
          R"(<form class="row" action="./"><label>Filter by name<input type="search" name="q" value="{}"></label><button>Filter</button></form><div id="live">{}</div>)",
          filter, live));
}

}  // namespace rollscale::cli
