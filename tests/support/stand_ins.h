#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "k8sclient/cache/watcher.h"
#include "simulator/server/metrics_server.h"
#include "tests/support/real_metrics_server.h"

// What a control plane on loopback lacks.
namespace rollscale::testing {

// Calls back for every object that is listed, changed or deleted.
class Follower final : private k8s::WatchSink {
 public:
  using OnObject = std::function<void(const k8s::Field& object, bool deleted)>;
  Follower(Client& client, k8s::Resource resource, OnObject onObject)
      : onObject_(std::move(onObject)),
        watcher_(client.api, client.loop, {.resource = std::move(resource)}, *this) {}
  [[nodiscard]] bool synced() const { return watcher_.synced(); }

 private:
  void beginList() override {}
  void endList(k8s::Version /*version*/) override {}
  void listed(const k8s::Field& object) override { onObject_(object, false); }
  void changed(const k8s::Field& object) override { onObject_(object, false); }
  void deleted(const k8s::Field& object) override { onObject_(object, true); }

  OnObject onObject_;
  k8s::Watcher watcher_;
};

// Makes each pod ready after a moment, as if it had started an hour ago. One whose image is "broken" never
// is.
std::unique_ptr<Background> startKubelet(const k8s::Config& config, Duration startUp = Duration(300));
// Reports each ReplicaSet as fully available after a moment, without any pods. It is far cheaper for large
// fleets.
std::unique_ptr<Background> startPodlessReplicaSets(const k8s::Config& config);

// The three metrics APIs, behind the API server's aggregation layer.
class MetricsApis {
 public:
  using Usage = PodUsage;
  struct Pod {
    k8s::Key key;
    k8s::Labels labels;
  };

  // Given the path of a real metrics-server, that serves the pods' usage, out of reach of edit() and
  // intercept().
  explicit MetricsApis(ControlPlane& plane, const std::string& realMetricsServer = {});
  [[nodiscard]] bool isReal() const { return real_.has_value(); }

  void edit(const std::function<void(sim::MetricsServer&)>& change);
  // Publishes a sample of each pod in a namespace, and again every second until it is replaced.
  void setUsage(const std::string& ns, std::function<Usage(const Pod&, const std::vector<Pod>& all)> usage);
  void setExternal(const std::string& metric, std::int64_t value);
  // Runs before each answer, which it may replace.
  void intercept(std::function<std::optional<k8s::Response>(const sim::Route&)> interceptor);
  [[nodiscard]] std::size_t requestsServed() const { return requests_; }
  [[nodiscard]] std::size_t bytesServed() const { return bytes_; }

 private:
  void scrape(Client& client);
  void serve(Exchange& exchange);

  std::mutex mutex_;
  sim::MetricsServer metrics_;
  std::map<std::string, std::function<Usage(const Pod&, const std::vector<Pod>&)>> usage_;
  std::function<std::optional<k8s::Response>(const sim::Route&)> interceptor_;
  std::atomic<std::size_t> requests_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  TestServer server_;
  std::optional<RealMetricsServer> real_;
  std::jthread scraper_;
};

}  // namespace rollscale::testing
