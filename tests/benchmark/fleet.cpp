#include "tests/benchmark/fleet.h"

#include <random>
#include <set>
#include <sstream>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "reconciler/records/digest.h"
#include "tests/support/forecasts.h"
#include "tests/support/manifests.h"

namespace rollscale::benchmark {
namespace {

using testing::yaml;

constexpr int kRevisions = 11;
constexpr const char* kSteps = "[{setWeight: 20}, {pause: {}}]";

std::string hashOf(int revision) {
  return fmt::format("5d4f{:06}", revision);
}

std::string labelsOf(const std::string& name, const std::string& hash) {
  return fmt::format("{{app: {}, team: payments, tier: backend{}}}", name,
                     hash.empty() ? "" : fmt::format(", {}: {}", names::kHashLabel, hash));
}

// About the size of a real service's: 4 to 6 KB for each object once the server has added its fields.
std::string podSpecOf(const std::string& name, int revision) {
  std::string variables;
  for (int index = 0; index < 10; ++index)
    variables += fmt::format("{{name: SETTING_{0}, value: '{1}-value-{0}'}},", index, name);
  return fmt::format(
      R"({{containers: [{{name: app, image: 'registry.example/{0}:1.{1}.0', env: [{2}], ports: [{{name: http, containerPort: 8080}}],
      resources: {{requests: {{cpu: 100m, memory: 128Mi}}, limits: {{memory: 256Mi}}}}, volumeMounts: [{{name: config, mountPath: /etc/app}}],
      readinessProbe: {{httpGet: {{path: /ready, port: http}}}}, livenessProbe: {{httpGet: {{path: /live, port: http}}}}}}],
      volumes: [{{name: config, configMap: {{name: {0}}}}}]}})",
      name, revision, variables);
}

std::string ownerOf(const std::string& type, const std::string& name, const std::string& uid) {
  return fmt::format("[{{{}, name: {}, uid: '{}', controller: true}}]", type, name, uid);
}

k8s::Labels podLabels(const std::string& name) {
  return k8s::decodeLabels(k8s::Field(yaml(labelsOf(name, hashOf(kRevisions)))));
}

std::string selectorOf(const k8s::Key& key) {
  return fmt::format(R"(requests_in_flight{{namespace="{}",app="{}"}})", key.ns, key.name);
}

std::string metricYaml(const std::string& kind, const k8s::Key& key) {
  const std::string& name = key.name;
  if (kind == "prometheus")
    return "metrics: [" + testing::queryYaml("sum by (pod) (" + selectorOf(key) + ")", "Pod", "50") + "]";
  if (kind == "resource") return testing::utilizationYaml("cpu", 50);
  if (kind == "custom")
    return "metrics: [{type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: "
           "50}}}]";
  return "metrics: [{type: External, external: {metric: {name: queue, selector: {matchLabels: {app: " + name +
         "}}}, target: {type: AverageValue, averageValue: 50}}}]";
}

}  // namespace

BenchmarkFleet::BenchmarkFleet(const Settings& settings, const testing::Arguments& crds)
    : plane(crds), metrics(plane), settings_(settings) {
  populate();
  cleanAt_ = recorder.emplace(plane.config()).latest();
  if (settings.metric == "prometheus") {
    exporter_.emplace([this] { return exportedLoad(); });
    prometheus_.emplace(exporter_->address(), testing::Prometheus::Settings{.scrapeSeconds = 15});
  }
  scraper_ = std::jthread([this](const std::stop_token& stop) {
    std::minstd_rand random(1);
    std::uniform_real_distribution jitter(-settings_.jitterSeconds, settings_.jitterSeconds);
    for (Instant due = std::chrono::steady_clock::now(); !stop.stop_requested();
         due += std::chrono::seconds(15)) {
      std::this_thread::sleep_until(due + Duration(std::lround(jitter(random) * 1000)));
      scrape();
    }
  });
}

k8s::Key BenchmarkFleet::key(std::size_t index) const {
  return {.ns = fmt::format("team-{}", index % settings_.namespaces),
          .name = fmt::format("service-{}", index)};
}

k8s::Key BenchmarkFleet::stableSet(std::size_t index) const {
  return {.ns = key(index).ns, .name = key(index).name + "-" + hashOf(kRevisions)};
}

void BenchmarkFleet::sendAll(const std::vector<k8s::Request>& requests) {
  for (const k8s::Response& response : plane.admin().sendAll(requests)) {
    if (!response.ok()) throw std::runtime_error(response.problem());
  }
}

void BenchmarkFleet::populate() {
  std::vector<k8s::Request> objects;
  std::vector<k8s::Request> statuses;
  for (std::size_t index = 0; index < settings_.namespaces; ++index)
    plane.admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + key(index).ns + "}}"));
  const std::string ready = fmt::format(
      "status: {{phase: Running, startTime: '{0}', conditions: [{{type: Ready, status: 'True', "
      "lastTransitionTime: '{0}'}}]}}",
      k8s::formatTime(plane.admin().loop.now() - std::chrono::hours(1)));
  const auto addPod = [&](const k8s::Key& pod, const std::string& app, const std::string& owners) {
    objects.push_back(testing::creation(yaml(fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{namespace: {}, name: {}, labels: {}, ownerReferences: "
        "{}}}, spec: {}}}",
        pod.ns, pod.name, labelsOf(app, hashOf(kRevisions)), owners, podSpecOf(app, kRevisions)))));
  };
  for (std::size_t index = 0; index < settings_.rollouts; ++index) {
    const auto [ns, name] = key(index);
    const std::string uid = testing::at(
        plane.admin().create(yaml(fmt::format(
            R"({{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {{namespace: {0}, name: {1}, annotations: {{{2}: '{3}'}}}},
        spec: {{replicas: 10, selector: {{matchLabels: {{app: {1}}}}}, strategy: {{canary: {{steps: {4}}}}}, template: {{metadata: {{labels: {5}}}, spec: {6}}}}}}})",
            ns, name, names::kRevisionAnnotation, kRevisions, kSteps, labelsOf(name, ""),
            podSpecOf(name, kRevisions)))),
        "/metadata/uid");
    statuses.push_back(testing::patching(
        names::rollouts().object(key(index), "status"),
        fmt::format("status: {{currentPodHash: {0}, stableRS: {0}, currentStepIndex: 2, currentStepHash: "
                    "'{1}', observedGeneration: '1', HPAReplicas: 10, selector: app={2}}}",
                    hashOf(kRevisions), hashSteps(k8s::Field(yaml(kSteps))).value_or(""), name)));
    for (int revision = 1; revision <= kRevisions; ++revision) {
      objects.push_back(testing::creation(yaml(fmt::format(
          R"({{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{namespace: {0}, name: {1}-{2}, labels: {3}, ownerReferences: {4}, annotations: {{{5}: '{6}', {7}: '10'}}}},
          spec: {{replicas: {8}, selector: {{matchLabels: {{app: {1}, {9}: {2}}}}}, template: {{metadata: {{labels: {3}}}, spec: {10}}}}}}})",
          ns, name, hashOf(revision), labelsOf(name, hashOf(revision)),
          ownerOf("apiVersion: argoproj.io/v1alpha1, kind: Rollout", name, uid), names::kRevisionAnnotation,
          revision, names::kStampAnnotation, revision == kRevisions ? kPodsPerRollout : 0, names::kHashLabel,
          podSpecOf(name, revision)))));
    }
    statuses.push_back(testing::patching(
        names::replicaSets().object(stableSet(index), "status"),
        "status: {replicas: 10, fullyLabeledReplicas: 10, readyReplicas: 10, availableReplicas: 10}"));
    for (Count number = 0; number < kPodsPerRollout; ++number) {
      const k8s::Key pod{.ns = ns, .name = fmt::format("{}-{:05}", stableSet(index).name, number)};
      addPod(pod, name, ownerOf("apiVersion: apps/v1, kind: ReplicaSet", stableSet(index).name, uid));
      statuses.push_back(testing::patching(names::pods().object(pod, "status"), ready));
    }
  }
  for (std::size_t index = 0; index < settings_.otherPods; ++index)
    addPod({.ns = key(index / 10).ns, .name = fmt::format("other-{}", index)},
           fmt::format("other-{}", index / 10), "[]");
  sendAll(objects);
  sendAll(statuses);
}

boost::json::value BenchmarkFleet::scaledObject(std::size_t index) const {
  return yaml(fmt::format(
      R"({{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{namespace: {0}, name: {1}}}, spec: {{
      scaleTargetRef: {{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: {1}}}, minReplicaCount: 1, maxReplicaCount: 20,
      triggers: [{{type: prometheus, metadata: {{serverAddress: "http://{2}", query: 'sum({3})', threshold: "50"}}}}]}}}})",
      key(index).ns, key(index).name, prometheus_->address(), selectorOf(key(index))));
}

testing::Arguments BenchmarkFleet::serverFlags() const {
  if (!prometheus_) return {};
  return {"--prometheus-servers=" +
          plane.folder().write("servers.yaml", "servers: [{name: main, namespaces: ['*'], url: 'http://" +
                                                   prometheus_->address() + "'}]")};
}

std::string BenchmarkFleet::exportedLoad() {
  const std::scoped_lock lock(mutex_);
  std::string lines;
  for (std::size_t index = 0; index < settings_.rollouts; ++index) {
    for (Count number = 0; number < kPodsPerRollout; ++number) {
      lines += fmt::format("requests_in_flight{{namespace=\"{}\",app=\"{}\",pod=\"{}-{:05}\"}} {}\n",
                           key(index).ns, key(index).name, stableSet(index).name, number,
                           index < doubled_ ? 100 : 50);
    }
  }
  doubledServed_ = doubled_;
  servedAt_ = std::chrono::steady_clock::now();
  return lines;
}

void BenchmarkFleet::createAutoscalers(const std::string& kind) {
  const std::string bounds =
      settings_.schedules && kind == "Autoscaler"
          ? "maxReplicas: 20, schedules: [{name: day, start: '0 8 * * *', end: '0 20 * * *', timeZone: "
            "Europe/Berlin, minReplicas: 5}, "
            "{name: night, start: '0 20 * * *', end: '0 8 * * *', timeZone: Europe/Berlin, minReplicas: 3}], "
          : "maxReplicas: 20, ";
  const bool forecasts = settings_.forecast && kind == "Autoscaler";
  std::vector<k8s::Request> requests;
  requests.reserve(settings_.rollouts);
  for (std::size_t index = 0; index < settings_.rollouts; ++index) {
    requests.push_back(testing::creation(
        kind == "ScaledObject" ? scaledObject(index)
                               : testing::autoscalerObject(kind, key(index), "Rollout",
                                                           bounds + (forecasts ? "forecast: Act, " : "") +
                                                               metricYaml(settings_.metric, key(index)))));
  }
  sendAll(requests);
  if (!forecasts) return;
  // Ten pods at the target, and half of that in a night that is always twelve hours away.
  const Time now = testing::wallClock();
  const auto demandAt = [&](Time at) {
    return std::chrono::abs(((now - at) % std::chrono::days(1)) - std::chrono::hours(12)) <
                   std::chrono::hours(4)
               ? 250
               : 500;
  };
  requests.clear();
  const boost::json::value created = plane.admin().call({.path = names::autoscalers().collection("")});
  for (const boost::json::value& autoscaler : created.at("items").as_array())
    requests.push_back(testing::creation(testing::storedForecast(autoscaler, demandAt, now)));
  sendAll(requests);
}

void BenchmarkFleet::deleteAutoscalers(const std::string& kind) {
  std::vector<k8s::Request> requests;
  requests.reserve(settings_.rollouts);
  for (std::size_t index = 0; index < settings_.rollouts; ++index) {
    requests.push_back(
        {.method = k8s::Method::Delete,
         .path = (kind == "Autoscaler" ? names::autoscalers() : names::hpas()).object(key(index))});
  }
  sendAll(requests);
}

void BenchmarkFleet::reset() {
  {
    const std::scoped_lock lock(mutex_);
    doubled_ = 0;
  }
  recorder->awaitQuiet();
  std::set<std::pair<bool, k8s::Key>> changed;
  for (const auto& entry : recorder->resizesSince(cleanAt_)) changed.emplace(entry.isRollout, entry.key);
  std::vector<k8s::Request> requests;
  requests.reserve(changed.size());
  for (const auto& [isRollout, object] : changed) {
    requests.push_back(
        isRollout ? testing::patching(names::rollouts().object(object, "scale"), "spec: {replicas: 10}")
                  : testing::patching(
                        names::replicaSets().object(object),
                        fmt::format("{{spec: {{replicas: 10}}, metadata: {{annotations: {{{}: '10'}}}}}}",
                                    names::kStampAnnotation)));
  }
  sendAll(requests);
  cleanAt_ = recorder->awaitQuiet();
}

void BenchmarkFleet::scrape() {
  // It scrapes for itself.
  if (prometheus_) return;
  std::unique_lock lock(mutex_);
  const std::size_t doubled = doubled_;
  lock.unlock();
  const std::string now = k8s::formatTime(std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  sim::MetricsServer fresh;
  for (std::size_t index = 0; index < settings_.rollouts; ++index) {
    const k8s::Labels labels = podLabels(key(index).name);
    const std::int64_t load = index < doubled ? 100 : 50;
    for (Count number = 0; number < kPodsPerRollout; ++number) {
      const k8s::Key pod{.ns = key(index).ns, .name = fmt::format("{}-{:05}", stableSet(index).name, number)};
      if (settings_.metric == "resource")
        fresh.pods[pod] = {
            .podLabels = labels,
            .json = sim::podMetricsJson(pod, labels, "app", load, 90 << 20, now, std::chrono::seconds(15))};
      if (settings_.metric == "custom")
        fresh.custom.push_back(
            {.object = pod,
             .plural = "pods",
             .metric = "rps",
             .item = {.podLabels = labels, .json = sim::metricValueJson(pod, "rps", load * 1000, now)}});
    }
    if (settings_.metric == "external")
      fresh.external.push_back(
          {.metric = "queue",
           .item = {.seriesLabels = labels,
                    .json = sim::metricValueJson({}, "queue", load * kPodsPerRollout * 1000, now)}});
  }
  metrics.edit([&](sim::MetricsServer& served) { std::swap(served, fresh); });
  lock.lock();
  doubledServed_ = doubled;
  servedAt_ = std::chrono::steady_clock::now();
}

void BenchmarkFleet::awaitScrape() {
  const Instant asked = std::chrono::steady_clock::now();
  testing::eventually([&] {
    const std::scoped_lock lock(mutex_);
    return servedAt_ > asked && doubledServed_ == doubled_;
  });
}

Instant BenchmarkFleet::doubleLoad(std::size_t count) {
  std::unique_lock lock(mutex_);
  doubled_ = count;
  lock.unlock();
  awaitScrape();
  lock.lock();
  return servedAt_;
}

double BenchmarkFleet::requestsServed() {
  std::istringstream page(plane.admin().send({.path = "/metrics"}).body);
  auto total = static_cast<double>(metrics.requestsServed());
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("apiserver_request_total{") && line.find("metrics.k8s.io") == std::string::npos)
      total += std::stod(line.substr(line.rfind(' ')));
  }
  return total;
}

}  // namespace rollscale::benchmark
