#include "simulator/scenario/load_model.h"

#include <cmath>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::sim {
namespace {

using autoscaling::real;

double secondsIn(Duration duration) {
  return real(duration.count()) / 1000;
}

std::int64_t wholeAmount(double amount) {
  return std::llround(std::min(amount, 9e15));
}

k8s::Symbol sampledContainer(const PodSet& set, const autoscaling::Policy& policy) {
  const auto& containers = set.requests.containers;
  const auto main =
      std::ranges::find(containers, autoscaling::Container::Kind::Regular, &autoscaling::Container::kind);
  std::string container = main == containers.end() ? "" : main->name;
  for (const autoscaling::Metric& metric : policy.metrics) {
    if (!metric.container.empty()) container = metric.container;
  }
  return k8s::Symbol(std::move(container));
}

}  // namespace

PodUse useOf(const PodCosts& costs, double requests, Duration age) {
  return {.cpu = costs.idleCpu + (costs.cpuPerRequest * requests),
          .memory = 1000 * (costs.memory + (costs.memoryPerRequest * requests) +
                            (costs.leakPerMinute * minutesIn(age))),
          .requests = 1000 * requests};
}

double warmUpCpuOf(const PodCosts& costs, Duration age, Duration window) {
  if (costs.warmUp == Duration::zero() || age - window >= costs.warmUp) return 0;
  const auto stillToBurn = [&](Duration at) {
    return autoscaling::square(std::max(secondsIn(costs.warmUp - at), 0.0));
  };
  return costs.warmUpCpu * (stillToBurn(age - window) - stillToBurn(age)) /
         (2 * secondsIn(costs.warmUp) * secondsIn(window));
}

LoadModel::LoadModel(const Scenario& scenario, const std::vector<Placement>& placements,
                     const autoscaling::Policy& policy, PrometheusModel& prometheus)
    : scenario_(scenario),
      policy_(policy),
      prometheus_(prometheus),
      hasQueries_(
          std::ranges::any_of(policy.metrics, [](const auto& metric) { return metric.query.has_value(); })) {
  for (const Placement& placement : placements) routers_.emplace_back(placement, scenario.routerDelay);
}

LoadModel::Slots& LoadModel::slotsOf(const Group& group) {
  Slots& slots = slots_[group.set];
  while (slots.slots.size() < group.set->pods.size()) {
    const Chance luck = Chance(scenario_.seed)
                            .of(group.placement->pool)
                            .of(revisionNameOf(*group.set->owner))
                            .of(slots.slots.size());
    slots.slots.push_back({.luck = luck, .pull = luck.of("skew").logNormal(group.costs->skew)});
  }
  return slots;
}

// Shares are relative for now. Traffic for a ReplicaSet with no ready pod goes to the rest.
void LoadModel::addGroups(const Router& router) {
  const Router::Weights& weights = router.weights();
  const std::size_t first = groups_.size();
  double total = 0;
  double servingPods = 0;
  double allWeight = 0;
  for (const auto& [hash, weight] : weights) allWeight += weight;
  for (const auto& [name, set] : router.placement().cluster->pods.sets()) {
    const auto role = router.roles().find(name);
    if (role == router.roles().end() || set.pods.empty()) continue;
    Group& group = groups_.emplace_back(Group{.placement = &router.placement(),
                                              .set = &set,
                                              .costs = &scenario_.costs.at(revisionNameOf(*set.owner)),
                                              .role = role->second,
                                              .ready = set.readyPods()});
    Slots& slots = slotsOf(group);
    slots.labels = k8s::Interned(set.labels);
    slots.container = sampledContainer(set, policy_);
    slots.readyPull = 0;
    for (std::size_t index = 0; index < set.pods.size(); ++index)
      slots.readyPull += set.pods[index].ready ? slots.slots[index].pull : 0;
    const std::string* hash = k8s::findLabel(set.labels, names::kHashLabel);
    const auto weight = hash ? weights.find(*hash) : weights.end();
    const double routed = weight == weights.end() || slots.readyPull == 0 ? 0 : weight->second / allWeight;
    group.trafficShare = weights.empty() ? slots.readyPull : routed;
    total += group.trafficShare;
    servingPods += weights.empty() ? slots.readyPull : routed * slots.readyPull;
  }
  // Pools share the load by their numbers of serving pods.
  for (std::size_t index = first; index < groups_.size() && total > 0; ++index)
    groups_[index].trafficShare *= servingPods / total;
}

bool LoadModel::regroup(Time now) {
  bool changed = false;
  for (Router& router : routers_) changed |= router.update(now);
  if (!changed) return false;
  groups_.clear();
  for (const Router& router : routers_) addGroups(router);
  double total = 0;
  for (const Group& group : groups_) total += group.trafficShare;
  for (Group& group : groups_) group.trafficShare = total > 0 ? group.trafficShare / total : 0;
  return true;
}

void LoadModel::serve(double load, double previewLoad, Time now, Duration elapsed) {
  metered_ += elapsed;
  for (Group& group : groups_) {
    if (group.ready == 0) continue;
    const bool isPreviewed = previewLoad > 0 && (group.role == "canary" || group.role == "preview");
    const double requests = (load * group.trafficShare) + (isPreviewed ? previewLoad : 0);
    Slots& slots = slots_.at(group.set);
    const double perPull = requests / slots.readyPull * secondsIn(elapsed);
    Duration ages{};
    for (std::size_t index = 0; index < group.set->pods.size(); ++index) {
      const SimulatedPod& pod = group.set->pods[index];
      if (!pod.ready) continue;
      slots.slots[index].requestSeconds += perPull * slots.slots[index].pull;
      ages += now - pod.created;
    }
    group.used = useOf(*group.costs, requests / real(group.ready), ages / group.ready);
  }
}

void LoadModel::report(const Group& group, const SimulatedPod& pod, const Slot& slot, Time now,
                       UsageSamples::Pod& sample) {
  const PodCosts& costs = *group.costs;
  const Duration window = scenario_.scrapeInterval;
  const double starting = std::clamp(secondsIn(pod.readyAt - now + window) / secondsIn(window), 0.0, 1.0);
  const double requests = slot.requestSeconds / secondsIn(metered_);
  const double noise = slot.luck.of(scrapes_).logNormal(costs.noise);
  const PodUse used = useOf(costs, requests, now - pod.created);
  const double cpu =
      (used.cpu + (costs.startUpCpu * starting) + warmUpCpuOf(costs, now - pod.created, window)) * noise;
  const double memory = used.memory / 1000;
  sample.name = pod.name;
  sample.cpuMilli = wholeAmount(cpu);
  sample.memoryBytes = wholeAmount(memory);
  // A pod's request counter is first scraped after it has begun to serve, and a rate needs two scrapes.
  if (hasQueries_ && pod.readyAt + window <= now) {
    const std::string* hash = k8s::findLabel(group.set->labels, names::kHashLabel);
    if (!hash) hash = k8s::findLabel(group.set->labels, names::kDeploymentHashLabel);
    prometheus_.scrape(pod.name, hash ? *hash : "",
                       {.requests = requests * noise, .cores = cpu / 1000, .bytes = memory},
                       now - pod.readyAt);
  }
  for (const autoscaling::Metric& metric : policy_.metrics) {
    if (metric.source != autoscaling::Source::Pods) continue;
    const k8s::Key key{.ns = group.placement->key.ns, .name = pod.name};
    group.placement->cluster->server.metrics.custom.push_back(
        {.object = key,
         .plural = "pods",
         .metric = metric.name,
         .item = {
             .podLabels = group.set->labels,
             .json = metricValueJson(key, metric.name, wholeAmount(requests * 1000), k8s::formatTime(now))}});
  }
}

void LoadModel::reportWholeLoad(Time now, double load) {
  for (const autoscaling::Metric& metric : policy_.metrics) {
    if (metric.isPerPod() || metric.query) continue;
    std::map<MetricsServer*, double> loadByCluster;
    for (const Router& router : routers_) loadByCluster[&router.placement().cluster->server.metrics] = 0;
    for (const Group& group : groups_)
      loadByCluster[&group.placement->cluster->server.metrics] += load * group.trafficShare;
    const k8s::Key object{.ns = routers_[0].placement().key.ns, .name = metric.object.name};
    for (const auto& [metrics, part] : loadByCluster) {
      MetricsServer::Item item{
          .json = metricValueJson(object, metric.name,
                                  wholeAmount((loadByCluster.size() == 1 ? load : part) * 1000),
                                  k8s::formatTime(now))};
      if (metric.source == autoscaling::Source::External) {
        metrics->external.push_back({.metric = metric.name, .item = std::move(item)});
      } else {
        metrics->custom.push_back({.object = object,
                                   .plural = pluralOf(metric.object.kind),
                                   .metric = metric.name,
                                   .item = std::move(item)});
      }
    }
  }
}

void LoadModel::scrape(Time now, double load) {
  for (const Router& router : routers_) {
    const Placement& placement = router.placement();
    placement.cluster->server.metrics.custom.clear();
    placement.cluster->server.metrics.external.clear();
    placement.samples->pods.clear();
    placement.samples->at = std::chrono::floor<std::chrono::seconds>(now);
  }
  for (const Group& group : groups_) {
    const Slots& slots = slots_.at(group.set);
    for (std::size_t index = 0; index < group.set->pods.size(); ++index) {
      const SimulatedPod& pod = group.set->pods[index];
      if (pod.created + scenario_.scrapeInterval > now) continue;
      report(group, pod, slots.slots[index], now,
             group.placement->samples->pods.emplace_back(
                 UsageSamples::Pod{.labels = slots.labels, .container = slots.container}));
    }
  }
  for (const Router& router : routers_) {
    std::vector<UsageSamples::Pod>& pods = router.placement().samples->pods;
    if (!std::ranges::is_sorted(pods, {}, &UsageSamples::Pod::name))
      std::ranges::sort(pods, {}, &UsageSamples::Pod::name);
  }
  for (auto& [set, slots] : slots_) {
    for (Slot& slot : slots.slots) slot.requestSeconds = 0;
  }
  metered_ = {};
  ++scrapes_;
  reportWholeLoad(now, load);
}

}  // namespace rollscale::sim
