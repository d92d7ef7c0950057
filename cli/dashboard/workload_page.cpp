#include "cli/dashboard/workload_page.h"

#include "cli/explain/autoscaler_explanation.h"
#include "cli/explain/rollout_explanation.h"
#include "cli/html/plots.h"
#include "k8sclient/api/when_all.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/executor.h"
#include "strategies/autoscaling/revisions.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostRecordings = 20;
constexpr std::size_t kMostRecordedFrames = 720;
constexpr std::size_t kMostEventRows = 15;

Html replicaSetTable(const RolloutView& view, sim::Frame& frame) {
  const std::vector<autoscaling::Revision> revisions = autoscaling::revisionsOf(view.snapshot);
  Count available = 0;
  for (const rollout::ReplicaSet& set : view.snapshot.replicaSets) available += set.available;
  frame.replicas = replicasOf(view.snapshot);
  Html rows;
  const RolloutStep step = sidecarStep(view);
  for (const rollout::Sizing& sizing : step.plan.sizings) {
    const rollout::ReplicaSet& set = *sizing.set;
    if (sizing.role == rollout::Role::Older && set.pods == 0 && set.size == 0) continue;
    const auto revision = std::ranges::find(revisions, set.name, &autoscaling::Revision::name);
    const double byPods = autoscaling::real(set.available) / autoscaling::real(std::max<Count>(available, 1));
    const double share = revision == revisions.end() ? 0 : revision->trafficShare.value_or(byPods);
    frame.groups.push_back({.name = set.name, .pods = set.pods});
    rows += html("<tr><td>{}</td><td>{}</td><td>{} of {}</td><td>{}</td><td>{:.0f}%</td><td>{}. {}</td></tr>",
                 set.name, nameOf(sizing.role), set.available, set.size, sizing.target, share * 100,
                 describe(view.snapshot, sizing), describeCaveats(step, sizing));
  }
  return html("<p>{} replicas. {}.</p>{}", frame.replicas, describeStrategy(view.snapshot),
              table({"ReplicaSet", "Role", "Available", "Target", "Traffic", "Why"}, rows));
}

Html metricTable(const Reasoning& reasoning) {
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  const autoscaling::Tolerance band = toleranceOf(policy);
  const std::vector<autoscaling::Proposal>& proposals = reasoning.allocation.decision.proposals;
  if (proposals.empty() || reasoning.autoscaler->pools[0].thresholds) return {};
  Html rows;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    const autoscaling::Metric& metric = policy.metrics[index];
    const autoscaling::Proposal& proposal = proposals[index];
    const bool measured = proposal.failure.empty();
    rows += html(R"(<tr><td>{}</td><td class="{}">{}</td><td>{}</td><td>{}</td></tr>)",
                 describeMetric(metric), measured && proposal.ratio <= band.high ? "good" : "bad",
                 measured ? formatLevel(metric, proposal.level) : "unknown", describeBand(policy, metric),
                 measured ? fmt::format("{} replicas", proposal.replicas) : proposal.failure);
  }
  return table({"Metric", "Now", "Target band", "Asks for"}, rows);
}

// Each ReplicaSet is shown at its worst metric.
void recordRatios(const Reasoning& reasoning, sim::Frame& frame) {
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  if (frame.groups.empty())
    frame = {.replicas = reasoning.currentReplicas(),
             .groups = {{.name = reasoning.autoscaler->target.name, .pods = reasoning.currentReplicas()}}};
  for (std::size_t index = 0; index < decision.proposals.size(); ++index) {
    const autoscaling::Proposal& proposal = decision.proposals[index];
    if (proposal.failure.empty() && proposal.revisions.empty())
      frame.groups[0].ratio = std::max(frame.groups[0].ratio.value_or(0), proposal.ratio);
    for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
      const auto group = std::ranges::find(frame.groups, revision.name, &sim::GroupFrame::name);
      const double ratio = autoscaling::real(revision.level) /
                           autoscaling::real(reasoning.autoscaler->policy.metrics[index].target);
      if (group != frame.groups.end() && revision.pods > 0)
        group->ratio = std::max(group->ratio.value_or(0), ratio);
    }
  }
}

Html eventTable(const std::vector<k8s::Response>& lists) {
  std::multimap<Time, Html, std::greater<>> newestFirst;
  try {
    for (const k8s::Response& list : lists) {
      if (!list.ok()) return notice("Events cannot be read: " + list.problem());
      const k8s::ParsedJson parsed(list.body);
      for (const k8s::Field& event : parsed["items"].items()) {
        const Time at = event["lastTimestamp"].time().value_or(event["eventTime"].time().value_or(Time{}));
        newestFirst.emplace_hint(newestFirst.lower_bound(at), at,
                                 html(R"(<tr><td>{}</td><td class="{}">{}</td><td>{}</td></tr>)",
                                      k8s::formatTime(at), event["type"].text() == "Warning" ? "bad" : "",
                                      event["reason"].text(), event["message"].text()));
      }
    }
  } catch (const k8s::InputError& error) {
    return notice(error.what());
  }
  Html rows;
  for (const auto& [at, row] : newestFirst | std::views::take(kMostEventRows)) rows += row;
  return newestFirst.empty() ? html(R"(<p class="soft">There are no recent Events.</p>)")
                             : table({"Time", "Reason", "What and why"}, rows);
}

}  // namespace

struct WorkloadPages::Gathered {
  std::vector<AutoscalerPointer> autoscalers;
  std::vector<Evidence> evidence;
  std::vector<k8s::Response> events;
};

void WorkloadPages::serve(const WorkloadName& workload, const Reply& reply) {
  Cluster& cluster = fleet_.home().cluster;
  const std::string title = fmt::format("{} {}/{}", workload.kind, workload.ns, workload.name);
  std::vector<AutoscalerPointer> autoscalers;
  std::set<std::string> names{workload.name};
  for (const auto& [index, store] : {std::pair(&cluster.autoscalersByTarget, &cluster.autoscalers.store),
                                     std::pair(&cluster.hpasByTarget, &cluster.hpas.store)}) {
    for (const AutoscalerRecord* autoscaler : index->at(workload)) {
      autoscalers.push_back(store->find(autoscaler->meta.key()));
      names.insert(autoscaler->meta.name);
    }
  }
  const Readiness rollouts = cluster.watchRollouts();
  if (!rollouts.synced ||
      std::ranges::any_of(autoscalers, [&](const auto& each) { return isLoading(fleet_, each); })) {
    reply(dashboardPage(title, html(R"(<div id="live">{}</div>)",
                                    rollouts.problem.empty() ? html(R"(<p aria-busy="true">Loading…</p>)")
                                                             : notice(rollouts.problem))));
    return;
  }
  k8s::WhenAll<Replies> all;
  for (const AutoscalerPointer& autoscaler : autoscalers) {
    gather(fleet_, autoscaler, {},
           [slot = all.slot()](Evidence evidence) { slot({.evidence = std::move(evidence)}); });
  }
  const std::string events = k8s::Resource{.apiVersion = "v1", .plural = "events"}.collection(workload.ns);
  for (const std::string& name : names) {
    cluster.api.send(
        {.path = k8s::withQuery(events, {{"fieldSelector", "involvedObject.name=" + name}}),
         .timeout = std::chrono::seconds(5)},
        [slot = all.slot()](k8s::Response response) { slot({.responses = {std::move(response)}}); });
  }
  all.then([this, autoscalers, workload, title, reply](std::vector<Replies> parts) {
    Gathered gathered{.autoscalers = autoscalers};
    for (Replies& part : parts) {
      if (part.responses.empty()) gathered.evidence.push_back(std::move(part.evidence));
      std::ranges::move(part.responses, std::back_inserter(gathered.events));
    }
    reply(dashboardPage(title, html(R"(<div id="live">{}</div>)", render(workload, gathered))));
  });
}

Html WorkloadPages::render(const WorkloadName& workload, const Gathered& gathered) {
  Cluster& cluster = fleet_.home().cluster;
  Html content;
  if (const std::string problem = cluster.watchRollouts().problem; !problem.empty())
    content += notice(problem);
  sim::Frame frame;
  if (const auto record = workload.kind == "Rollout" && workload.cluster.empty()
                              ? cluster.rollouts.store.find(workload.ns, workload.name)
                              : nullptr) {
    content += replicaSetTable(viewRollout(cluster, record, replicaSetsOf(cluster, *record)), frame);
  } else if (gathered.autoscalers.empty()) {
    return notice("There is no such Rollout, and no autoscaler targets this.");
  }
  Html decisions;
  for (std::size_t index = 0; index < gathered.autoscalers.size(); ++index) {
    const AutoscalerRecord& autoscaler = *gathered.autoscalers[index];
    const Reasoning reasoning = previewStep(fleet_, gathered.autoscalers[index], gathered.evidence[index]);
    if (index == 0 && reasoning.problem.empty()) recordRatios(reasoning, frame);
    const bool ours = autoscaler.kind == AutoscalerRecord::Kind::Autoscaler;
    decisions += html(
        R"(<section><h2>{} {}</h2><p>{} {}</p>{}<p class="soft">From the present samples, and its checkpoint if it has one:</p>{}</section>)",
        autoscaler.kindName(), autoscaler.meta.name,
        autoscaler.status.desiredReplicas > 0
            ? fmt::format("It last chose {} replicas.", *autoscaler.status.desiredReplicas)
            : "It has chosen no count.",
        ours ? html(R"(<a href="{}">Edit</a>)", policyLink(autoscaler.meta.key())) : Html(),
        metricTable(reasoning),
        preformatted(explainAutoscaler(reasoning, stockAnswer(fleet_, reasoning, gathered.evidence[index]))));
  }
  if (gathered.autoscalers.empty()) {
    decisions = html(R"(<p>Nothing autoscales it. <a href="{}">Create a policy</a>.</p>)",
                     k8s::withQuery("policy", {{"namespace", workload.ns}, {"target", workload.name}}));
  }
  content += plot(
      workload, std::move(frame),
      toleranceOf(gathered.autoscalers.empty() ? autoscaling::Policy() : gathered.autoscalers[0]->policy));
  content += html(R"(<div class="columns">{}</div><h2>Recent decisions</h2>{})", decisions,
                  eventTable(gathered.events));
  return content;
}

Html WorkloadPages::plot(const WorkloadName& workload, sim::Frame frame, const autoscaling::Tolerance& band) {
  const Time now = fleet_.home().cluster.clock.now();
  if (!recordings_.contains(workload) && recordings_.size() >= kMostRecordings) {
    recordings_.erase(
        std::ranges::min_element(recordings_, {}, [](const auto& entry) { return entry.second.viewed; }));
  }
  Recording& recording = recordings_[workload];
  std::vector<sim::Frame>& frames = recording.outcome.frames;
  // What happened while nobody looked is not known, so the plot starts again.
  if (now - std::exchange(recording.viewed, now) > std::chrono::minutes(2))
    recording = {.started = now - std::chrono::seconds(5), .viewed = now, .outcome = {.frames = {frame}}};
  if (frames.size() >= kMostRecordedFrames) frames.erase(frames.begin());
  const Duration shift = frames.front().at;
  recording.started += shift;
  for (sim::Frame& each : frames) each.at -= shift;
  frame.at = now - recording.started;
  frames.push_back(std::move(frame));
  recording.outcome.toleranceLow = band.low;
  recording.outcome.toleranceHigh = band.high;
  Scales scales{.length = std::chrono::minutes(2)};
  scales.cover(recording.outcome);
  return html(R"(<div class="columns">{}{}</div>)", plotPods(recording.outcome, scales),
              plotUtilization(recording.outcome, scales));
}

}  // namespace rollscale::cli
