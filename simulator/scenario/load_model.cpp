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

double memoryOf(const SimulatedPod& pod, const PodCosts& costs, double requests, Time now) {
  return costs.memory + (costs.memoryPerRequest * requests) +
         (costs.leakPerMinute * secondsIn(now - pod.created) / 60);
}

std::int64_t wholeAmount(double amount) {
  return std::llround(std::min(amount, 9e15));
}

// The mean over a sample's window of what fades evenly from the pod's start.
double warmUpCpuOf(const PodCosts& costs, Duration age, Duration window) {
  if (costs.warmUp == Duration::zero()) return 0;
  const auto stillToBurn = [&](Duration at) {
    return std::pow(std::max(secondsIn(costs.warmUp - at), 0.0), 2);
  };
  return costs.warmUpCpu * (stillToBurn(age - window) - stillToBurn(age)) /
         (2 * secondsIn(costs.warmUp) * secondsIn(window));
}

}  // namespace

LoadModel::LoadModel(const Scenario& scenario, const std::vector<Placement>& placements,
                     const autoscaling::Policy& policy, PrometheusModel& prometheus)
    : scenario_(scenario), policy_(policy), prometheus_(prometheus) {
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
                                              .role = role->second});
    Slots& slots = slotsOf(group);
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

const std::vector<Group>& LoadModel::serve(double load, double previewLoad, Time now, Duration elapsed) {
  groups_.clear();
  for (Router& router : routers_) {
    router.update(now);
    addGroups(router);
  }
  metered_ += elapsed;
  double total = 0;
  for (const Group& group : groups_) total += group.trafficShare;
  for (Group& group : groups_) {
    group.trafficShare = total > 0 ? group.trafficShare / total : 0;
    const double ready = real(group.set->readyPods());
    if (ready == 0) continue;
    const double requests =
        (load * group.trafficShare) + (group.role == "canary" || group.role == "preview" ? previewLoad : 0);
    group.requestsPerPod = requests / ready;
    group.cpu = group.costs->idleCpu + (group.costs->cpuPerRequest * group.requestsPerPod);
    Slots& slots = slotsOf(group);
    for (std::size_t index = 0; index < group.set->pods.size(); ++index) {
      const SimulatedPod& pod = group.set->pods[index];
      if (!pod.ready) continue;
      Slot& slot = slots.slots[index];
      slot.requestSeconds += requests * slot.pull / slots.readyPull * secondsIn(elapsed);
      group.memory += memoryOf(pod, *group.costs, group.requestsPerPod, now) / ready;
    }
  }
  return groups_;
}

void LoadModel::report(const Group& group, const SimulatedPod& pod, const Slot& slot, Time now,
                       const std::string& timestamp) {
  const PodCosts& costs = *group.costs;
  const Duration window = scenario_.scrapeInterval;
  const double starting = std::clamp(secondsIn(pod.readyAt - now + window) / secondsIn(window), 0.0, 1.0);
  const double requests = slot.requestSeconds / secondsIn(metered_);
  const double cpu = (costs.idleCpu + (costs.cpuPerRequest * requests) + (costs.startUpCpu * starting) +
                      warmUpCpuOf(costs, now - pod.created, window)) *
                     slot.luck.of(scrapes_).logNormal(costs.noise);
  const std::string* hash = k8s::findLabel(group.set->labels, names::kHashLabel);
  if (!hash) hash = k8s::findLabel(group.set->labels, names::kDeploymentHashLabel);
  // A pod's request counter is first scraped after it has begun to serve, and a rate needs two scrapes.
  if (pod.readyAt + window <= now) {
    prometheus_.scrape(pod.name, hash ? *hash : "",
                       {.requests = requests * slot.luck.of(scrapes_).logNormal(costs.noise),
                        .cores = cpu / 1000,
                        .bytes = memoryOf(pod, costs, requests, now)},
                       now - pod.readyAt);
  }
  const k8s::Key key{.ns = group.placement->key.ns, .name = pod.name};
  MetricsServer& metrics = group.placement->cluster->server.metrics;
  const auto& containers = group.set->requests.containers;
  const auto main =
      std::ranges::find(containers, autoscaling::Container::Kind::Regular, &autoscaling::Container::kind);
  std::string container = main == containers.end() ? "" : main->name;
  for (const autoscaling::Metric& metric : policy_.metrics) {
    if (!metric.container.empty()) container = metric.container;
    if (metric.source != autoscaling::Source::Pods) continue;
    metrics.custom.push_back(
        {.object = key,
         .plural = "pods",
         .metric = metric.name,
         .item = {.podLabels = group.set->labels,
                  .json = metricValueJson(key, metric.name, wholeAmount(requests * 1000), timestamp)}});
  }
  metrics.pods[key] = {.podLabels = group.set->labels,
                       .json = podMetricsJson(key, {}, container, wholeAmount(cpu),
                                              wholeAmount(memoryOf(pod, costs, requests, now)), timestamp,
                                              scenario_.scrapeInterval)};
}

void LoadModel::scrape(Time now, double load) {
  const std::string timestamp = k8s::formatTime(now);
  std::map<MetricsServer*, double> loadByCluster;
  for (const Router& router : routers_) {
    MetricsServer& metrics = router.placement().cluster->server.metrics;
    metrics = {.down = metrics.down};
    loadByCluster[&metrics] = 0;
  }
  for (const Group& group : groups_) {
    loadByCluster[&group.placement->cluster->server.metrics] += load * group.trafficShare;
    const Slots& slots = slotsOf(group);
    for (std::size_t index = 0; index < group.set->pods.size(); ++index) {
      const SimulatedPod& pod = group.set->pods[index];
      if (pod.created + scenario_.scrapeInterval <= now)
        report(group, pod, slots.slots[index], now, timestamp);
    }
  }
  for (auto& [set, slots] : slots_) {
    for (Slot& slot : slots.slots) slot.requestSeconds = 0;
  }
  metered_ = {};
  ++scrapes_;
  for (const auto& [metrics, part] : loadByCluster) {
    for (const autoscaling::Metric& metric : policy_.metrics) {
      if (metric.isPerPod() || metric.query) continue;
      const k8s::Key object{.ns = routers_[0].placement().key.ns, .name = metric.object.name};
      MetricsServer::Item item{
          .json = metricValueJson(object, metric.name,
                                  wholeAmount((loadByCluster.size() == 1 ? load : part) * 1000), timestamp)};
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

}  // namespace rollscale::sim
