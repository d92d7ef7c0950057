#include "cli/dashboard/workload_tables.h"

#include <ranges>

#include "cli/dashboard/layout.h"
#include "cli/explain/rollout_explanation.h"
#include "cli/time_axis.h"
#include "reconciler/autoscaler/reasons.h"
#include "strategies/autoscaling/revisions.h"
#include "strategies/rollout/reasons.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostRecentRows = 15;

Html coloured(std::string_view style, const std::string& text) {
  return html(R"(<span class="{}">{}</span>)", style, text);
}

}  // namespace

Html replicaSetTable(const RolloutView& view) {
  const std::vector<autoscaling::Revision> revisions = autoscaling::revisionsOf(view.snapshot);
  Count available = 0;
  for (const rollout::ReplicaSet& set : view.snapshot.replicaSets) available += set.available;
  std::vector<Row> rows;
  const RolloutStep step = sidecarStep(view);
  for (const rollout::Sizing& sizing : step.plan.sizings) {
    const rollout::ReplicaSet& set = *sizing.set;
    if (sizing.role == rollout::Role::Older && set.pods == 0 && set.size == 0) continue;
    const auto revision = std::ranges::find(revisions, set.name, &autoscaling::Revision::name);
    const double byPods = autoscaling::real(set.available) / autoscaling::real(std::max<Count>(available, 1));
    const double share = revision == revisions.end() ? 0 : revision->trafficShare.value_or(byPods);
    rows.push_back(
        cellsOf({set.name, std::string(nameOf(sizing.role)), fmt::format("{} of {}", set.available, set.size),
                 std::to_string(sizing.target), fmt::format("{:.0f}/100", share * 100),
                 describe(view.snapshot, sizing) + ". " + describeCaveats(step, sizing)}));
  }
  return rows.empty() ? Html() : table({"ReplicaSet", "Role", "Available", "Target", "Traffic", "Why"}, rows);
}

Html metricTable(const Reasoning& reasoning) {
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  const std::vector<autoscaling::Proposal>& proposals = reasoning.allocation.decision.proposals;
  if (proposals.empty() || reasoning.autoscaler->pools[0].thresholds) return {};
  std::vector<Row> rows;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    const autoscaling::Metric& metric = policy.metrics[index];
    const autoscaling::Proposal& proposal = proposals[index];
    const bool measured = proposal.failure.empty();
    const bool isShare = metric.type == autoscaling::TargetType::Utilization;
    Row& row = rows.emplace_back(cellsOf(
        {describeMetric(metric) + (isShare ? ", % of the request" : ""), "", describeBand(policy, metric),
         measured ? fmt::format("{} replicas", proposal.replicas) : proposal.failure}));
    row[1] = coloured(measured && proposal.ratio <= toleranceOf(policy).high ? "good" : "bad",
                      measured ? formatLevel(metric, proposal.level) : "unknown");
  }
  return table({"Metric", "Now", "Tolerated", "Asks for"}, rows);
}

Html historyTable(const StoredHistory& history) {
  std::vector<Row> rows;
  for (const HistoryEntry& entry :
       history.entries | std::views::reverse | std::views::take(kMostRecentRows)) {
    std::string count =
        entry.from ? fmt::format("{} → {}", *entry.from, entry.replicas) : std::to_string(entry.replicas);
    if (entry.kind == HistoryEntry::Kind::Estimated)
      count = fmt::format("{}, estimate {} → {}", entry.replicas, entry.from.value_or(0),
                          entry.estimate.value_or(0));
    rows.push_back(cellsOf({formatLocally(entry.at), count, entry.text}));
  }
  return table({"Time", "Replicas", "What and why"}, rows);
}

Html eventTable(const std::vector<k8s::Response>& lists) {
  std::multimap<Time, Row, std::greater<>> newestFirst;
  try {
    for (const k8s::Response& list : lists) {
      if (!list.ok()) return notice("Events cannot be read: " + list.problem());
      const k8s::ParsedJson parsed(list.body);
      for (const k8s::Field& event : parsed["items"].items()) {
        const Time at = event["lastTimestamp"].time().value_or(event["eventTime"].time().value_or(Time{}));
        newestFirst.emplace_hint(
            newestFirst.lower_bound(at), at,
            Row{html("{}", formatLocally(at)),
                coloured(event["type"].text() == "Warning" ? "bad" : "", event["reason"].text()),
                html("{}", event["message"].text())});
      }
    }
  } catch (const k8s::InputError& error) {
    return notice(error.what());
  }
  std::vector<Row> rows;
  for (const auto& [at, row] : newestFirst | std::views::take(kMostRecentRows)) rows.push_back(row);
  return rows.empty() ? html(R"(<p class="soft">There are none.</p>)")
                      : table({"Time", "Reason", "Message"}, rows);
}

}  // namespace rollscale::cli
