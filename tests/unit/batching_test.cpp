#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

// Six Deployments of two pods. Each pod of the nth reports 10n requests a second, against a target of 10.
class PodsMetrics : public SimulatedOperator {
 protected:
  void startSix() {
    for (int number = 1; number <= 6; ++number) {
      const k8s::Key own{.ns = "shop", .name = fmt::format("app{}", number)};
      create(deploymentObject(own, 2));
      create(autoscalerObject(
          "Autoscaler", own, "Deployment",
          "maxReplicas: 20, behavior: {scaleUp: {policies: [{type: Pods, value: 20, periodSeconds: 15}]}}, "
          "metrics: [{type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: "
          "10}}}]"));
    }
    clock.advance(1min);
    for (const auto& [pod, stored] : cluster.server.store.all("pods"))
      report(pod, stored->labels, std::int64_t{10} * (pod.name[3] - '0'));
    start();
  }
  void report(const k8s::Key& pod, const k8s::Labels& labels, std::int64_t value) {
    cluster.server.metrics.custom.push_back(
        {.object = pod,
         .plural = "pods",
         .metric = "rps",
         .item = {
             .podLabels = labels,
             .json = sim::metricValueJson(pod, "rps", 1000 * value, k8s::formatTime(clock.now() + 10min))}});
  }
  std::vector<Count> sizes() {
    std::vector<Count> all;
    for (int number = 1; number <= 6; ++number)
      all.push_back(replicasOf("deployments", fmt::format("app{}", number)));
    return all;
  }
  void answerBatchesWith(const k8s::Response& response) {
    link->intercept = [this, response](const k8s::Request& request) {
      const bool isBatch = request.path.find("/rps?") != std::string::npos &&
                           request.path.find("app1%2Capp2") != std::string::npos;
      batches += isBatch ? 1 : 0;
      return isBatch ? std::optional(response) : std::nullopt;
    };
  }

  int batches = 0;
  std::vector<Count> needed{2, 4, 6, 8, 10, 12};
};

TEST_F(PodsMetrics, AreAskedForTogetherAndAStrayIsNobodys) {
  report({.ns = "shop", .name = "app6-gone"}, {{"app", "app6"}}, 1'000'000);
  startSix();
  EXPECT_EQ(sizes(), needed);
  requests.clear();
  clock.advance(61s);
  EXPECT_EQ(countRequests("/rps?"), 4);
}

TEST_F(PodsMetrics, AnAdapterThatRefusesABatchIsAskedOneByOneForAWhile) {
  answerBatchesWith({.status = 500});
  startSix();
  EXPECT_EQ(sizes(), needed);
  clock.advance(9min);
  EXPECT_EQ(batches, 1);
  clock.advance(2min);
  EXPECT_EQ(batches, 2);
}

TEST_F(PodsMetrics, WhatABatchLeavesOutIsAskedForAlone) {
  answerBatchesWith(
      {.status = 200,
       .body = R"({"items": [)" +
               sim::metricValueJson({.ns = "shop", .name = "other"}, "rps", 1, "2024-10-04T00:11:00Z") +
               "]}"});
  startSix();
  EXPECT_GE(batches, 1);
  EXPECT_EQ(sizes(), needed);
}

TEST(FairQueues, AJobThatGoesFirstPassesOnlyItsOwnNamespacesOthers) {
  sim::VirtualClock clock{Time()};
  k8s::FairQueue<std::string> queue(clock, {.recent = 9, .perNamespace = 9, .total = 9});
  queue.push("a", "a1");
  queue.push("b", "b1");
  queue.push("a", "a2", true);
  queue.push("a", "a3", true);
  std::vector<std::string> order;
  while (const auto next = queue.start()) order.push_back(next->second);
  EXPECT_THAT(order, ::testing::ElementsAre("a2", "b1", "a3", "a1"));
}

}  // namespace
}  // namespace rollscale::testing
