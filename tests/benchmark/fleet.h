#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "tests/benchmark/figures.h"
#include "tests/support/prometheus.h"
#include "tests/support/recorder.h"

namespace rollscale::benchmark {

inline constexpr Count kPodsPerRollout = 10;

struct Settings {
  std::size_t rollouts = 1000;
  std::size_t namespaces = 20;
  std::size_t otherPods = 0;  // that no Rollout owns
  std::string metric = "resource";
  double jitterSeconds = 1;
  int warmUpSeconds = 20;  // the HPA controller first looks at an HPA after one period
  int runs = 3;
  int runsAtDefaults = 3;
  bool distribute = true;
  bool relist = true;
  bool schedules = false;
  bool forecast = false;
  bool coldStart = false;
  std::string mode = "sidecar";
  std::vector<std::string> only;

  [[nodiscard]] bool includes(const std::string& part) const {
    return only.empty() || std::ranges::count(only, part) > 0;
  }
};

// A control plane full of settled Rollouts, each with ten old ReplicaSets, and metrics that refresh every 15
// s. There is no ReplicaSet controller, so the pods stay as they are and the API server serves only the
// contender.
class BenchmarkFleet {
 public:
  BenchmarkFleet(const Settings& settings, const testing::Arguments& crds);

  [[nodiscard]] k8s::Key key(std::size_t index) const;
  [[nodiscard]] k8s::Key stableSet(std::size_t index) const;
  void sendAll(const std::vector<k8s::Request>& requests);
  void createAutoscalers(const std::string& kind);
  void deleteAutoscalers(const std::string& kind);
  // Puts back every count and load that a run has changed.
  void reset();
  // The first `count` Rollouts get twice their load in the next scrape. Returns when that is first served.
  Instant doubleLoad(std::size_t count);
  void awaitScrape();
  // All that the API server and the metrics APIs have answered so far.
  double requestsServed();
  // Empty unless the metric is from Prometheus.
  [[nodiscard]] testing::Arguments serverFlags() const;

  testing::ControlPlane plane;
  testing::MetricsApis metrics;
  std::optional<testing::Recorder> recorder;

 private:
  void populate();
  void scrape();
  std::string exportedLoad();
  [[nodiscard]] boost::json::value scaledObject(std::size_t index) const;

  Settings settings_;
  k8s::Version cleanAt_ = 0;
  std::mutex mutex_;
  std::size_t doubled_ = 0;
  std::size_t doubledServed_ = 0;
  Instant servedAt_;
  std::optional<testing::Exporter> exporter_;
  std::optional<testing::Prometheus> prometheus_;
  std::jthread scraper_;
};

}  // namespace rollscale::benchmark
