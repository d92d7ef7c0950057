#include "tests/support/stand_ins.h"

#include <fmt/core.h>

#include "k8sclient/objects/parsed_json.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "simulator/server/virtual_clock.h"

namespace rollscale::testing {
namespace {

// Patches the status of objects that need it, after a delay, and again if the server is away.
class StatusWriter {
 public:
  using PatchFor = std::function<std::string(const k8s::Field&)>;

  StatusWriter(Client& client, const k8s::Resource& resource, Duration delay, const PatchFor& patchFor)
      : client_(client),
        delay_(delay),
        timers_(client.loop),
        follower_(client, resource, [this, resource, patchFor](const k8s::Field& object, bool deleted) {
          const std::string body = deleted ? "" : patchFor(object);
          if (!body.empty())
            write({.method = k8s::Method::Patch,
                   .path = resource.object(k8s::decodeMeta(object).key(), "status"),
                   .body = body,
                   .timeout = std::chrono::minutes(10)});
        }) {}

 private:
  void write(const k8s::Request& request) {
    timers_.after(delay_, [this, request] {
      client_.api.send(request, [this, request](const k8s::Response& response) {
        if (!response.ok() && !response.notFound() && !response.conflict()) write(request);
      });
    });
  }

  Client& client_;
  Duration delay_;
  k8s::TimerGroup timers_;
  Follower follower_;
};

std::string readyPodStatus(const k8s::Field& pod) {
  if (pod["status"]["phase"].text() != "Pending" ||
      pod["spec"]["containers"].items().at(0)["image"].text() == "broken")
    return {};
  return fmt::format(
      R"({{"status":{{"phase":"Running","startTime":"{0}","conditions":[{{"type":"Ready","status":"True","lastTransitionTime":"{0}"}}]}}}})",
      k8s::formatTime(wallClock() - std::chrono::hours(1)));
}

std::string availableSetStatus(const k8s::Field& set) {
  const Count size = set["spec"]["replicas"].integer().value_or(1);
  if (set["status"]["availableReplicas"].integer().value_or(0) == size) return {};
  return fmt::format(
      R"({{"metadata":{{"resourceVersion":"{1}"}},"status":{{"replicas":{0},"fullyLabeledReplicas":{0},"readyReplicas":{0},"availableReplicas":{0}}}}})",
      size, k8s::decodeVersion(set));
}

}  // namespace

std::unique_ptr<Background> startKubelet(const k8s::Config& config, Duration startUp) {
  return std::make_unique<Background>(config, [startUp](Client& client) {
    return std::make_shared<StatusWriter>(client, names::pods(), startUp, readyPodStatus);
  });
}

std::unique_ptr<Background> startPodlessReplicaSets(const k8s::Config& config) {
  return std::make_unique<Background>(config, [](Client& client) {
    return std::make_shared<StatusWriter>(client, names::replicaSets(), Duration(200), availableSetStatus);
  });
}

MetricsApis::MetricsApis(ControlPlane& plane, const std::string& realMetricsServer)
    : server_(plane.certificate(), [this](Exchange& exchange) { serve(exchange); }) {
  if (!realMetricsServer.empty()) real_.emplace(realMetricsServer, plane);
  plane.aggregate("metrics.k8s.io", "v1beta1", real_ ? real_->port() : server_.port());
  plane.aggregate("custom.metrics.k8s.io", "v1beta2", server_.port());
  plane.aggregate("external.metrics.k8s.io", "v1beta1", server_.port());
  scraper_ = std::jthread([this, config = plane.config()](const std::stop_token& stop) {
    for (Client client(config); !stop.stop_requested(); sleepFor(std::chrono::seconds(1))) scrape(client);
  });
}

void MetricsApis::edit(const std::function<void(sim::MetricsServer&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(metrics_);
}

void MetricsApis::setUsage(const std::string& ns,
                           std::function<Usage(const Pod&, const std::vector<Pod>&)> usage) {
  const std::scoped_lock lock(mutex_);
  usage_[ns] = std::move(usage);
}

void MetricsApis::setExternal(const std::string& metric, std::int64_t value) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(metrics_.external, [&](const auto& each) { return each.metric == metric; });
  metrics_.external.push_back(
      {.metric = metric,
       .item = {.json = sim::metricValueJson({}, metric, value * 1000, k8s::formatTime(wallClock()))}});
}

void MetricsApis::intercept(std::function<std::optional<k8s::Response>(const sim::Route&)> interceptor) {
  const std::scoped_lock lock(mutex_);
  interceptor_ = std::move(interceptor);
}

void MetricsApis::scrape(Client& client) {
  std::unique_lock lock(mutex_);
  const auto usages = usage_;
  lock.unlock();
  if (usages.empty()) return;
  const k8s::Response list = client.send(
      {.path = "/api/v1/pods?resourceVersion=0", .metadataOnly = true, .timeout = std::chrono::seconds(5)});
  if (!list.ok()) return;
  const k8s::ParsedJson parsed(list.body);
  std::map<std::string, std::vector<Pod>> byNamespace;
  for (const k8s::Field& item : parsed["items"].items()) {
    byNamespace[item["metadata"]["namespace"].text()].push_back(
        {.key = k8s::decodeMeta(item).key(), .labels = k8s::decodeLabels(item["metadata"]["labels"])});
  }
  std::map<k8s::Key, sim::MetricsServer::Item> samples;
  std::map<k8s::Key, Usage> used;
  for (const auto& [ns, usageOf] : usages) {
    for (const Pod& pod : byNamespace[ns]) {
      const Usage usage = used[pod.key] = usageOf(pod, byNamespace[ns]);
      samples[pod.key] = {
          .podLabels = pod.labels,
          .json = sim::podMetricsJson(pod.key, pod.labels, "app", usage.cpuMilli, usage.memoryBytes,
                                      k8s::formatTime(wallClock()), std::chrono::seconds(1))};
    }
  }
  if (real_) real_->setUsage(std::move(used));
  lock.lock();
  metrics_.pods = std::move(samples);
}

void MetricsApis::serve(Exchange& exchange) {
  const sim::Route route = sim::Route::parse(exchange.target);
  std::unique_lock lock(mutex_);
  const auto interceptor = interceptor_;
  lock.unlock();
  std::optional<k8s::Response> response =
      interceptor && !route.parts.empty() ? interceptor(route) : std::nullopt;
  if (!response) {
    lock.lock();
    response = sim::MetricsServer::serves(route) ? metrics_.answer(route) : sim::failure(404, "not served");
    lock.unlock();
  }
  if (!route.parts.empty()) {
    ++requests_;
    bytes_ += response->body.size();
  }
  exchange.reply(*response);
}

}  // namespace rollscale::testing
