#include "simulator/scenario/load_model.h"

#include <cmath>

#include "k8sclient/timestamp.h"
#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/requests.h"
#include "strategies/autoscaling/revisions.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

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

}  // namespace

void LoadModel::updateRouting(std::size_t pool, Time now) {
  const Placement& placement = placements_[pool];
  Routing& routing = routes_[pool];
  const k8s::Version version = placement.cluster->server.store.version();
  const auto view = std::exchange(routing.seenAt, version) == version || placement.plural != "rollouts"
                        ? std::nullopt
                        : placement.cluster->mirror.view(placement.key);
  if (view) {
    routing.roles.clear();
    for (const rollout::Sizing& sizing : sizeReplicaSets(view->snapshot))
      routing.roles[sizing.set->name] = nameOf(sizing.role);
    Shares shares;
    for (const autoscaling::Revision& revision : autoscaling::revisionsOf(view->snapshot)) {
      if (revision.trafficShare) shares[revision.name] = *revision.trafficShare;
    }
    if (shares.size() == 1 && rollout::canaryOf(view->snapshot) && !rollout::routingOf(view->snapshot))
      shares.clear();
    if (routing.history.empty() || routing.history.back().second != shares)
      routing.history.emplace_back(now, std::move(shares));
  }
  while (routing.history.size() > 1 && routing.history[1].first + scenario_.routerDelay <= now)
    routing.history.pop_front();
}

// Shares are relative for now. Traffic for a ReplicaSet with no ready pod goes to the rest.
void LoadModel::addGroups(std::size_t pool) {
  const Placement& placement = placements_[pool];
  const Routing& routing = routes_[pool];
  const Shares none;
  const Shares& shares = routing.history.empty() ? none : routing.history.front().second;
  const std::size_t first = groups_.size();
  double total = 0;
  double servingPods = 0;
  for (const auto& [name, set] : placement.cluster->pods.sets()) {
    const auto role = routing.roles.find(name.second.name);
    const bool ours = placement.plural == "rollouts"
                          ? role != routing.roles.end() && name.first == "replicasets"
                          : name == PodController::Name(placement.plural, placement.key);
    if (!ours || set.pods.empty()) continue;
    const auto share = shares.find(name.second.name);
    const double ready = real(set.readyPods());
    const double routed = share == shares.end() || ready == 0 ? 0 : share->second;
    groups_.push_back({.placement = &placement,
                       .set = &set,
                       .costs = &scenario_.costs.at(revisionNameOf(*set.owner)),
                       .role = role == routing.roles.end() ? "" : role->second,
                       .trafficShare = shares.empty() ? ready : routed});
    total += groups_.back().trafficShare;
    servingPods += shares.empty() ? ready : routed * ready;
  }
  // Pools share the load by their numbers of serving pods.
  for (std::size_t index = first; index < groups_.size() && total > 0; ++index)
    groups_[index].trafficShare *= servingPods / total;
}

const std::vector<Group>& LoadModel::serve(double load, double previewLoad, Time now, Duration elapsed) {
  groups_.clear();
  for (std::size_t pool = 0; pool < placements_.size(); ++pool) {
    updateRouting(pool, now);
    addGroups(pool);
  }
  double total = 0;
  for (const Group& group : groups_) total += group.trafficShare;
  for (Group& group : groups_) {
    group.trafficShare = total > 0 ? group.trafficShare / total : 0;
    const double extra = group.role == "canary" || group.role == "preview" ? previewLoad : 0;
    const double ready = real(group.set->readyPods());
    group.requestsPerPod = ready > 0 ? ((load * group.trafficShare) + extra) / ready : 0;
    Meter& meter = meters_[group.set];
    meter.requestSeconds += group.requestsPerPod * secondsIn(elapsed);
    meter.seconds += secondsIn(elapsed);
  }
  return groups_;
}

void LoadModel::report(const Group& group, const SimulatedPod& pod, Time now, const std::string& timestamp) {
  const Meter& meter = meters_[group.set];
  const PodCosts& costs = *group.costs;
  const double starting = std::clamp(
      secondsIn(pod.readyAt - now + scenario_.scrapeInterval) / secondsIn(scenario_.scrapeInterval), 0.0,
      1.0);
  const double requests =
      (starting > 0 || meter.seconds == 0 ? group.requestsPerPod : meter.requestSeconds / meter.seconds) *
      (1 - starting);
  const double cpu = costs.idleCpu + (costs.cpuPerRequest * requests) + (costs.startUpCpu * starting);
  const k8s::Key key{.space = group.placement->key.space, .name = pod.name};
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
  for (const Placement& placement : placements_) {
    MetricsServer& metrics = placement.cluster->server.metrics;
    metrics = {.down = metrics.down};
    loadByCluster[&metrics] = 0;
  }
  for (const Group& group : groups_) {
    loadByCluster[&group.placement->cluster->server.metrics] += load * group.trafficShare;
    for (const SimulatedPod& pod : group.set->pods) {
      if (pod.created + scenario_.scrapeInterval <= now) report(group, pod, now, timestamp);
    }
  }
  meters_.clear();
  for (const auto& [metrics, part] : loadByCluster) {
    for (const autoscaling::Metric& metric : policy_.metrics) {
      if (metric.isPerPod()) continue;
      const k8s::Key object{.space = placements_[0].key.space, .name = metric.object.name};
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

std::optional<double> ratioOf(const Group& group, const autoscaling::Metric& metric,
                              const autoscaling::Policy& policy, Time now) {
  const auto firstReady = std::ranges::find(group.set->pods, true, &SimulatedPod::ready);
  if (firstReady == group.set->pods.end() || metric.type == autoscaling::TargetType::Value)
    return std::nullopt;
  double usage = group.requestsPerPod * 1000;
  if (metric.isResource() && metric.name == "cpu") {
    usage = group.costs->idleCpu + (group.costs->cpuPerRequest * group.requestsPerPod);
  } else if (metric.isResource()) {
    usage = 0;
    for (const SimulatedPod& pod : group.set->pods)
      usage += pod.ready ? memoryOf(pod, *group.costs, group.requestsPerPod, now) * 1000 : 0;
    usage /= real(group.set->readyPods());
  }
  if (metric.type == autoscaling::TargetType::AverageValue) return usage / real(metric.target);
  const autoscaling::Milli request = requestOf({.requests = &group.set->requests}, metric, policy).amount;
  return request > 0 ? std::optional(usage * 100 / real(request) / real(metric.target)) : std::nullopt;
}

}  // namespace rollscale::sim
