#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/manifests.h"
#include "tests/support/recorder.h"

namespace rollscale::testing {

using Sizes = std::vector<Count>;  // of a Rollout's ReplicaSets, oldest revision first

// A control plane with pods that start.
struct LiveCluster {
  // Without `pods`, ReplicaSets report themselves available and have none.
  explicit LiveCluster(const Arguments& crds, bool pods = true);
  ControlPlane plane;
  std::unique_ptr<Process> controllers;
  std::unique_ptr<Background> kubelet;
  Recorder recorder;
};
Sizes sizesOf(Client& client, const k8s::Key& rollout);

// Gives each test a namespace of its own, in a cluster that the tests of one process share.
class ClusterTest : public ::testing::Test {
 public:
  static void stopCluster();
  // Whether this process has a network of its own.
  static inline bool isolated = false;

 protected:
  void SetUp() override;
  void TearDown() override;
  [[nodiscard]] virtual bool usesSharedCluster() const { return true; }
  [[nodiscard]] virtual Arguments furtherPrograms() const { return {}; }
  // Skips the test, or in CI fails it.
  static void missing(const std::string& what);

  static void startCluster(const Arguments& crds, bool pods);
  static LiveCluster& cluster();
  static ControlPlane& plane() { return cluster().plane; }
  static Client& admin() { return plane().admin(); }
  static Recorder& recorder() { return cluster().recorder; }
  static MetricsApis& metrics();

  // The built binary, with only the rights that the chart gives it, in this test's namespace.
  Process& startOperator(const std::string& mode, const Arguments& flags = {}, std::string kubeconfig = {});
  static std::unique_ptr<Process> launchOperator(const std::string& kubeconfig, const Arguments& flags);
  static std::string tokenFor(const std::string& mode);
  void stopOperators();
  // Until each pod in the namespace has a sample.
  void awaitSamples();

  static std::string helm(Arguments arguments);
  Result cli(Arguments arguments);

  [[nodiscard]] std::string rolloutPath(const std::string& name = "web") const;
  [[nodiscard]] std::string autoscalerPath(const std::string& name = "web") const;
  void createRollout(Count replicas, const std::string& strategy, const std::string& name = "web");
  void deploy(const std::string& image, const std::string& name = "web");
  void scale(Count replicas, const std::string& name = "web");
  std::string field(const std::string& pointer, const std::string& name = "web");
  Sizes sizes(const std::string& name = "web");
  std::string conditionReason(const std::string& type, const std::string& name = "web");
  std::vector<std::string> eventMessages(const std::string& reason);
  ::testing::AssertionResult reaches(const Sizes& wanted, const std::string& name = "web");
  ::testing::AssertionResult reachesPhase(const std::string& phase, const std::string& name = "web");
  // Leaves a Rollout paused at its first step or with its preview up, as a rollout controller would, and no
  // operator.
  void stageRelease(Count replicas, const std::string& strategy, const std::string& name = "web");
  // Turns a staged canary into a traffic-routed one, with that weight recorded.
  void routeTraffic(Count weight, const std::string& name = "web");

  std::string ns;
  bool expectsForbidden = false;

 private:
  std::vector<std::unique_ptr<Process>> operators_;
  std::string logs_;
};

// Where a running operator listens.
std::string addressOf(const Process& rollscale);
// Whether its log comes to have this text.
::testing::AssertionResult logs(const Process& process, const std::string& text);
// Resizes, as "name from to", for comparing with a list.
std::vector<std::string> describeResizes(const std::vector<Recorder::Entry>& entries);

}  // namespace rollscale::testing
