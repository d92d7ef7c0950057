#include "cli/survey/cases.h"

#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "cli/survey/release_plan.h"
#include "cli/time_axis.h"
#include "k8sclient/objects/enums.h"
#include "reconciler/autoscaler/reasons.h"
#include "reconciler/records/api_enums.h"

namespace rollscale::cli {
namespace {

using namespace std::chrono_literals;
using autoscaling::real;
using autoscaling::TargetType;
using boost::json::object;

constexpr Duration kDeployAt = 1min;
// Long enough for a default scale-down window to give back what the release took.
constexpr Duration kAftermath = 6min;
constexpr Duration kUsualStartUp = 30s;
constexpr Duration kWarmUpOnceReady = 45s;
constexpr double kUsualSpread = 0.15;
constexpr double kWidestSpread = 0.5;
// Requests a second for each pod at the target. Only ratios matter.
constexpr double kTrafficTarget = 100;
constexpr double kLeastTraffic = 0.01;

std::string formatCpu(double millicores) {
  return fmt::format("{:.0f}n", millicores * 1e6);
}

// In thousandths.
double amountAtTarget(const Usage& usage) {
  const double target = real(usage.metric.target);
  return usage.metric.type == TargetType::Utilization ? target * real(usage.request) / 100 : target;
}

object encodeResourceMetric(const autoscaling::Metric& metric) {
  object target{{"type", k8s::enumName(metric.type)}};
  if (metric.type == TargetType::Utilization) {
    target["averageUtilization"] = metric.target;
  } else {
    target["averageValue"] = k8s::formatQuantity(metric.target);
  }
  return {{"type", "Resource"}, {"resource", {{"name", metric.name}, {"target", std::move(target)}}}};
}

object encodeTrafficMetric(const autoscaling::Metric& metric) {
  object source{{"target", {{"type", "AverageValue"}, {"averageValue", std::lround(kTrafficTarget)}}}};
  source["metric"].emplace_object()["name"] = "requests";
  return {{"type", metric.isPerPod() ? "Pods" : "External"},
          {metric.isPerPod() ? "pods" : "external", std::move(source)}};
}

object manifest(const char* apiVersion, const std::string& kind, const k8s::Key& key, object spec) {
  return {{"apiVersion", apiVersion},
          {"kind", kind},
          {"metadata", {{"namespace", key.ns}, {"name", key.name}}},
          {"spec", std::move(spec)}};
}

// The real template is left out. It would slow the simulator, and may hold secrets.
boost::json::array manifestsOf(const Subject& subject, boost::json::value strategy) {
  boost::json::array metrics;
  object requests;
  for (const std::optional<Usage>& usage : {subject.cpu, subject.memory}) {
    if (!usage) continue;
    metrics.push_back(encodeResourceMetric(usage->metric));
    if (usage->request > 0) requests[usage->metric.name] = k8s::formatQuantity(usage->request);
  }
  if (subject.traffic) metrics.push_back(encodeTrafficMetric(subject.traffic->metric));

  const object labels{{"app", "surveyed"}};
  object workload{{"replicas", subject.replicas}};
  workload["selector"].emplace_object()["matchLabels"] = labels;
  if (!strategy.is_null()) workload["strategy"] = std::move(strategy);
  object& pod = workload["template"].emplace_object();
  pod["metadata"].emplace_object()["labels"] = labels;
  object container{{"name", "app"}, {"image", "app"}};
  container["resources"].emplace_object()["requests"] = std::move(requests);
  pod["spec"].emplace_object()["containers"].emplace_array().push_back(std::move(container));

  const char* version = subject.kind == "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1";
  object policy{
      {"scaleTargetRef", {{"apiVersion", version}, {"kind", subject.kind}, {"name", subject.key.name}}},
      {"minReplicas", subject.minReplicas},
      {"maxReplicas", subject.maxReplicas},
      {"metrics", std::move(metrics)}};
  if (!subject.behavior.is_null()) policy["behavior"] = subject.behavior;
  return {manifest(version, subject.kind, subject.key, std::move(workload)),
          manifest("autoscaling/v2", "HorizontalPodAutoscaler", subject.key, std::move(policy))};
}

object costsOf(const Subject& subject, const Case& assumed, double requestsPerPod) {
  const Duration startUp = subject.startUp.value_or(kUsualStartUp);
  // One scrape cannot tell a pod's lasting share from its noise, so they are taken to be equal.
  const double spread =
      std::round(100 * std::min(subject.spread.value_or(kUsualSpread), kWidestSpread) / std::numbers::sqrt2) /
      100;
  object costs{{"startUp", formatElapsed(startUp)}, {"noise", spread}, {"skew", spread}};
  if (const std::optional<Usage>& cpu = subject.cpu) {
    const double idle = std::min(assumed.idleCpu, cpu->ratio / 2);
    costs["idleCpu"] = formatCpu(idle * amountAtTarget(*cpu));
    costs["cpuPerRequest"] = formatCpu((cpu->ratio - idle) * amountAtTarget(*cpu) / requestsPerPod);
    if (assumed.warmUpCpu > 0) {
      costs["warmUpCpu"] = formatCpu(assumed.warmUpCpu * amountAtTarget(*cpu));
      costs["warmUp"] = formatElapsed(startUp + kWarmUpOnceReady);
    }
  }
  if (subject.memory)
    costs["memory"] = fmt::format("{:.0f}", subject.memory->ratio * amountAtTarget(*subject.memory) / 1000);
  return costs;
}

std::string describeCase(const Case& assumed) {
  return fmt::format(
      "In the case \"{}\", an idle pod uses {:.0f}% of the CPU target, {}, and an open-ended pause lasts {} "
      "minutes.",
      assumed.name, assumed.idleCpu * 100,
      assumed.warmUpCpu > 0
          ? fmt::format("a new pod burns {:g} times the target more, fading until {} after it is ready",
                        assumed.warmUpCpu, formatElapsed(kWarmUpOnceReady))
          : (assumed.loadFactor == 1
                 ? "the load is constant"
                 : fmt::format("the load rises {:g}-fold mid-release", assumed.loadFactor)),
      assumed.openPause / 1min);
}

}  // namespace

boost::json::value scenarioFor(const Subject& subject, const Case& assumed) {
  ReleasePlan release = planRelease(subject, subject.startUp.value_or(kUsualStartUp), assumed.openPause);
  const double perPod =
      kTrafficTarget * (subject.traffic ? std::max(subject.traffic->ratio, kLeastTraffic) : 1);
  const double load = perPod * real(subject.replicas);
  boost::json::array steps{object{{"at", "0s"}, {"requests", std::lround(load)}}};
  if (assumed.loadFactor != 1) {
    steps.push_back(object{{"at", formatElapsed(kDeployAt + (release.length / 3))},
                           {"requests", std::lround(load * assumed.loadFactor)}});
  }
  return {{"apiVersion", "rollscale.dev/v1alpha1"},
          {"kind", "Scenario"},
          {"title", fmt::format("A release of {}, in the case \"{}\"", subject.key.text(), assumed.name)},
          {"compare", boost::json::array{"Kubernetes", "RolloutAware"}},
          {"seed", 1 + (&assumed - kCases.data())},
          {"duration", formatElapsed(kDeployAt + release.length + kAftermath)},
          {"measureFrom", formatElapsed(kDeployAt)},
          {"load", std::move(steps)},
          {"pods", costsOf(subject, assumed, perPod)},
          {"events", boost::json::array{object{{"at", formatElapsed(kDeployAt)}, {"do", "deploy"}}}},
          {"manifests", manifestsOf(subject, std::move(release.strategy))}};
}

Lines commonAssumptions() {
  Lines lines{
      fmt::format("Each figure is for one simulated release and the {} minutes after it: the mean of "
                  "three cases, with their range.",
                  kAftermath / 1min)};
  std::ranges::transform(kCases, std::back_inserter(lines), describeCase);
  lines.insert(
      lines.end(),
      {"The new revision costs what the old one does, memory does not move with load, and analyses and "
       "experiments pass at "
       "once.",
       "A revision is overloaded while it is above the tolerance band of the target.",
       "In the ranking, a minute of overload counts as much as a minute of all the workload's pods."});
  return lines;
}

Lines assumptionsFor(const Subject& subject) {
  Lines clauses;
  for (const std::optional<Usage>& usage : {subject.cpu, subject.memory, subject.traffic}) {
    if (usage && usage->source == Usage::Source::Assumed)
      clauses.push_back(describeMetric(usage->metric) + " is at its target");
  }
  if (subject.traffic)
    clauses.push_back(describeMetric(subject.traffic->metric) + " follows traffic per pod");
  if (!subject.startUp) clauses.push_back("pods start in " + formatElapsed(kUsualStartUp));
  if (planRelease(subject, {}, std::ranges::max(kCases, {}, &Case::openPause).openPause).isShortened)
    clauses.push_back(fmt::format("its pauses add up to at most {} minutes", kLongestPauses / 1min));
  if (subject.hasMinReadySeconds) clauses.emplace_back("minReadySeconds makes no difference");
  return clauses;
}

}  // namespace rollscale::cli
