#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/operator.h"
#include "simulator/world/simulated_cluster.h"
#include "tests/support/client.h"
#include "tests/support/manifests.h"

namespace rollscale::testing {

using namespace std::chrono_literals;

// The production operator in a simulated cluster, whose pods are scraped every 15 s.
class SimulatedOperator : public ::testing::Test {
 protected:
  void create(const boost::json::value& object) {
    ASSERT_TRUE(cluster.server.handle(creation(object), "kubectl").ok());
  }

  void start(rollout::Mode inMode = rollout::Mode::Sidecar) {
    mode = inMode;
    clock.advance(10min);
    link->onArrival = [this](const k8s::Request& request) {
      requests.push_back(fmt::format("{} {}", nameOf(request.method), request.path));
    };
    scrape();
    rollscale.emplace(*link, clock, Options{.mode = mode}, MemberClusters(), servers);
    clock.advance(1s);
  }

  // As after kill -9. The new connection behaves like the old.
  void restart(const std::function<void()>& meanwhile = {}) {
    const auto hooks = std::tuple(link->faults, link->onArrival, link->delayOf, link->intercept);
    rollscale.reset();
    link.emplace(cluster.server, clock, "rollscale");
    std::tie(link->faults, link->onArrival, link->delayOf, link->intercept) = hooks;
    if (meanwhile) meanwhile();
    rollscale.emplace(*link, clock, Options{.mode = mode}, MemberClusters(), servers);
  }

  void scrape() {
    for (const auto& [name, pod] : cluster.server.store.all("pods")) {
      cluster.server.metrics.pods[name] = {
          .podLabels = pod->labels,
          .json = sim::podMetricsJson(name, {}, "app", cpuOf(*pod), 0, k8s::formatTime(stamp()), 1s)};
    }
    timers.after(15s, [this] { scrape(); });
  }

  std::string read(const std::string& plural, const std::string& pointer, const std::string& name = "web",
                   const std::string& ns = "shop") {
    return at(cluster.server.store.find(plural, {.ns = ns, .name = name})->value, pointer);
  }
  Count replicasOf(const std::string& plural, const std::string& name = "web",
                   const std::string& ns = "shop") {
    return std::stoi(read(plural, "/spec/replicas", name, ns));
  }
  std::ptrdiff_t countRequests(const std::string& part) {
    return std::ranges::count_if(
        requests, [&](const std::string& each) { return each.find(part) != std::string::npos; });
  }

  k8s::Key key{.ns = "shop", .name = "web"};
  rollout::Mode mode = rollout::Mode::Sidecar;
  sim::VirtualClock clock{Time(std::chrono::days(20000))};
  sim::SimulatedCluster cluster{clock, [](const sim::Stored&) { return 2s; }, true};
  std::optional<sim::Link> link{std::in_place, cluster.server, clock, "rollscale"};
  PrometheusServers servers;
  std::optional<Operator> rollscale;
  k8s::TimerGroup timers{clock};
  std::vector<std::string> requests;
  std::int64_t cpu = 78;
  std::function<std::int64_t(const sim::Stored&)> cpuOf = [this](const sim::Stored&) {
    return cpu + std::lround(clock.random() * 3);
  };
  std::function<Time()> stamp = [this] { return clock.now(); };
};

}  // namespace rollscale::testing
