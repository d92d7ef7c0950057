#include "cli/dashboard/workload_page.h"

#include "cli/dashboard/workload_tables.h"
#include "cli/explain/autoscaler_explanation.h"
#include "k8sclient/api/when_all.h"
#include "reconciler/executor.h"
#include "reconciler/history/chronicle.h"

namespace rollscale::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostRecordings = 20;
constexpr std::size_t kMostSamples = 720;
constexpr std::array<Duration, 4> kRanges{1h, 6h, 24h, 7 * 24h};

// A policy that is never applied. It makes the usual pipeline read any workload's pods and their CPU.
AutoscalerPointer cpuGaugeFor(const KnownWorkload& workload) {
  const WorkloadName& name = workload.name;
  return std::make_shared<const AutoscalerRecord>(AutoscalerRecord{
      .meta = {.ns = k8s::Symbol(name.ns)},
      .target = workload.scalers.empty()
                    ? autoscaling::ObjectReference{"argoproj.io/v1alpha1", name.kind, name.name}
                    : workload.scalers[0]->target,
      .policy = {.metrics = {{.name = "cpu", .type = autoscaling::TargetType::AverageValue, .target = 1}}},
      .pools = {{.cluster = name.cluster, .targetName = name.name}},
      .selectsByOwner = true});
}

LiveSample sampleOf(const KnownWorkload& known, const Observation& gauged, Time now) {
  LiveSample sample{.at = now};
  const autoscaling::Workload none;
  const autoscaling::Workload& workload = gauged.members.empty() ? none : gauged.members[0].workload;
  sample.replicas = workload.replicas;
  for (std::size_t index = 0; index < workload.pods.size(); ++index) {
    const autoscaling::Pod& pod = workload.pods[index];
    if (pod.state.hasEnded()) continue;
    if (!known.rollout)
      ++sample.pods[known.name.name + (pod.revision.empty() ? "" : "-") + std::string(pod.revision)];
    const autoscaling::Reading& cpu = workload.readings.at(0);
    if (pod.state.takesTraffic() && index < cpu.perPod.size() && cpu.perPod[index])
      sample.cpuMillicores = sample.cpuMillicores.value_or(0) + autoscaling::real(cpu.perPod[index]->value);
  }
  // An autoscaler leaves out a preview's pods.
  for (const rollout::ReplicaSet& set :
       known.rollout ? known.rollout->snapshot.replicaSets : std::vector<rollout::ReplicaSet>()) {
    if (set.pods > 0) sample.pods[set.name] = set.pods;
  }
  return sample;
}

Duration chooseRange(const std::string& asked, const StoredHistory& history, Time now) {
  const auto* range = std::ranges::find(kRanges, asked, formatElapsed);
  if (range == kRanges.end())
    range =
        std::ranges::find_if(kRanges, [&](Duration each) { return history.entries.back().at > now - each; });
  return range == kRanges.end() ? kRanges.back() : *range;
}

Html historySection(const WorkloadName& name, const std::string& asked, const AutoscalerRecord& autoscaler,
                    const k8s::Response& checkpoint, const LiveSamples& samples) try {
  const StoredHistory history = readHistory(checkpoint, autoscaler.uid);
  if (history.entries.empty()) return {};
  const Time now = samples.back().at;
  const Duration range = chooseRange(asked, history, now);
  const Time from = std::clamp(history.entries.front().at, now - range, now - 5min);
  Html links;
  for (const Duration each : kRanges) {
    links += html(R"(<a href="{}&amp;range={}"{}>{}</a>)", workloadLink(name), formatElapsed(each),
                  Html{each == range ? R"( aria-current="true")" : ""}, formatElapsed(each));
  }
  const autoscaling::Tolerance band = toleranceOf(autoscaler.policy);
  return html(
      R"(<h2>History</h2><p class="row">The last {}</p>{}{}<p class="soft">{}All of it: rollscale history {} -n {}</p>)",
      links,
      render(historyCharts(history, samples, {.from = from, .to = now, .style = TimeAxis::Style::Local},
                           autoscaler.pools[0].thresholds
                               ? std::nullopt
                               : std::optional(Chart::Band{std::max(band.low, 0.0), band.high}))),
      historyTable(history), history.olderWereDropped ? "Its oldest entries were dropped. " : "",
      autoscaler.meta.name, name.ns);
} catch (const std::runtime_error& error) {
  return notice(fmt::format("Its history cannot be read: {}", error.what()));
}

Html decisionSection(Fleet& fleet, const Reasoning& reasoning, const Evidence& evidence) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  const k8s::Key key = autoscaler.meta.key();
  return html(
      R"(<section><h2>{} {}</h2><p class="row"><span>{}</span>{}</p>{}<p class="soft">From the present samples, and its checkpoint if it has one:</p>{}</section>)",
      autoscaler.kindName(), key.name,
      autoscaler.status.desiredReplicas > 0
          ? fmt::format("It last chose {} replicas.", *autoscaler.status.desiredReplicas)
          : "It has chosen no count.",
      autoscaler.kind == AutoscalerRecord::Kind::Autoscaler
          ? html(R"(<a href="{}">Edit</a><a href="{}">Pin or unpin</a>)", linkTo("policy", key),
                 linkTo("pin", key))
          : Html(),
      metricTable(reasoning),
      preformatted(explainAutoscaler(reasoning, stockAnswer(fleet, reasoning, evidence))));
}

}  // namespace

struct WorkloadPages::Gathered {
  std::vector<AutoscalerPointer> autoscalers;  // the last is the gauge
  std::vector<Evidence> evidence;
  std::vector<k8s::Response> events;
};

void WorkloadPages::serve(const WorkloadName& name, const std::string& range, const Reply& reply) {
  Cluster& cluster = fleet_.home().cluster;
  const auto pageOf = [title = fmt::format("{} {}/{}", name.kind, name.ns, name.name)](const Html& content) {
    return dashboardPage(title, live(content));
  };
  const KnownWorkload workload = lookUpWorkload(cluster, name);
  std::vector<AutoscalerPointer> autoscalers;
  std::ranges::copy_if(workload.scalers, std::back_inserter(autoscalers), [](const AutoscalerPointer& each) {
    return each->kind != AutoscalerRecord::Kind::ScaledObject;
  });
  autoscalers.push_back(cpuGaugeFor(workload));
  const Readiness rollouts = cluster.watchRollouts();
  if (!rollouts.synced ||
      std::ranges::any_of(autoscalers, [&](const auto& each) { return isLoading(fleet_, each); })) {
    reply(pageOf(rollouts.problem.empty() ? html(R"(<p aria-busy="true">Loading…</p>)")
                                          : notice(rollouts.problem)));
    return;
  }
  k8s::WhenAll<Replies> all;
  std::set<std::string> involved{name.name};
  for (const AutoscalerPointer& autoscaler : autoscalers) {
    const bool isGauge = autoscaler == autoscalers.back();
    if (!isGauge) involved.insert(autoscaler->meta.name);
    gather(fleet_, autoscaler, {.checkpoint = !isGauge},
           [slot = all.slot()](Evidence evidence) { slot({.evidence = std::move(evidence)}); });
  }
  const std::string events = k8s::Resource{.apiVersion = "v1", .plural = "events"}.collection(name.ns);
  for (const std::string& each : involved) {
    cluster.api.send(
        {.path = k8s::withQuery(events, {{"fieldSelector", "involvedObject.name=" + each}}), .timeout = 5s},
        [slot = all.slot()](k8s::Response response) { slot({.responses = {std::move(response)}}); });
  }
  const Reply once = withDeadline(cluster.clock, reply, kPagePatience,
                                  [this, name, range, pageOf] { return pageOf(render(name, range, {})); });
  all.then([this, autoscalers, name, range, pageOf, once](std::vector<Replies> parts) {
    Gathered gathered{.autoscalers = autoscalers};
    for (Replies& part : parts) {
      if (part.responses.empty()) gathered.evidence.push_back(std::move(part.evidence));
      std::ranges::move(part.responses, std::back_inserter(gathered.events));
    }
    once(pageOf(render(name, range, gathered)));
  });
}

// Each part has an element of its own, so that one that comes or goes does not disturb the rest.
Html WorkloadPages::render(const WorkloadName& name, const std::string& range, const Gathered& gathered) {
  Cluster& cluster = fleet_.home().cluster;
  const Time now = cluster.clock.now();
  const KnownWorkload workload = lookUpWorkload(cluster, name);
  if (!workload.rollout && workload.scalers.empty())
    return notice("There is no such Rollout, and no autoscaler targets this.");
  std::string problem = cluster.watchRollouts().problem;
  if (gathered.evidence.empty())
    problem = "The cluster or its metrics did not answer in time, so this may be out of date.";
  Html content = html(R"(<div>{}</div><p class="lead">{}</p><div>{}</div>)",
                      problem.empty() ? Html() : notice(problem), renderRemarks(remarksOn(workload, now)),
                      workload.rollout ? replicaSetTable(*workload.rollout) : Html());
  if (gathered.evidence.empty()) return content;

  const AutoscalerRecord& gauge = *gathered.autoscalers.back();
  LiveSample sample =
      sampleOf(workload, observe(fleet_, gauge, findTargets(fleet_, gauge), gathered.evidence.back()), now);
  Html decisions;
  for (std::size_t index = 0; index + 1 < gathered.autoscalers.size(); ++index) {
    const Reasoning reasoning = previewStep(fleet_, gathered.autoscalers[index], gathered.evidence[index]);
    if (index == 0 && reasoning.problem.empty()) sample.seen = sightingIn(reasoning);
    decisions += decisionSection(fleet_, reasoning, gathered.evidence[index]);
  }
  if (workload.scalers.empty()) {
    decisions =
        html(R"(<p>Nothing autoscales it. <a href="{}">Create a policy</a>.</p>)",
             k8s::withQuery("policy", {{"namespace", name.ns}, {"kind", name.kind}, {"target", name.name}}));
  }
  const LiveSamples& samples = record(name, std::move(sample));
  const std::optional<k8s::Response>& checkpoint = gathered.evidence[0].checkpoint;
  return content += html(
             R"(<div>{}</div><h2>While this page has been open</h2>{}<div class="columns">{}</div><h2>Recent Events</h2>{})",
             checkpoint ? historySection(name, range, *gathered.autoscalers[0], *checkpoint, samples)
                        : Html(),
             cli::render(liveCharts(samples)), decisions, eventTable(gathered.events));
}

const LiveSamples& WorkloadPages::record(const WorkloadName& name, LiveSample sample) {
  if (!samples_.contains(name) && samples_.size() >= kMostRecordings)
    samples_.erase(
        std::ranges::min_element(samples_, {}, [](const auto& entry) { return entry.second.back().at; }));
  LiveSamples& samples = samples_[name];
  // What happened while nobody looked is not known.
  if (!samples.empty() && sample.at - samples.back().at > 2min) samples.clear();
  if (samples.size() >= kMostSamples) samples.pop_front();
  samples.push_back(std::move(sample));
  return samples;
}

}  // namespace rollscale::cli
