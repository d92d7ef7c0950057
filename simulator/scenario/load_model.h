#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/scenario/chance.h"
#include "simulator/scenario/prometheus_model.h"
#include "simulator/scenario/router.h"
#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

// One ReplicaSet, or one StatefulSet, at one moment.
struct Group {
  const Placement* placement = nullptr;
  const PodSet* set = nullptr;
  const PodCosts* costs = nullptr;
  std::string role;
  double trafficShare = 0;  // of all the load
  // What its ready pods really use on average: no noise, and no warm-up.
  double requestsPerPod = 0;
  double cpu = 0;
  double memory = 0;
};

// Spreads load over pods, and serves what they would report to the metrics APIs.
class LoadModel {
 public:
  LoadModel(const Scenario& scenario, const std::vector<Placement>& placements,
            const autoscaling::Policy& policy, PrometheusModel& prometheus);

  // Lets `elapsed` pass under this load. The result is good until pods next change.
  const std::vector<Group>& serve(double load, double previewLoad, Time now, Duration elapsed);
  void scrape(Time now, double load);

 private:
  // The nth pod of a revision has the same luck under every policy.
  struct Slot {
    Chance luck;
    double pull = 1;            // how strongly the load balancer favours it
    double requestSeconds = 0;  // since the last scrape
  };
  struct Slots {
    std::vector<Slot> slots;
    double readyPull = 0;
  };

  Slots& slotsOf(const Group& group);
  void addGroups(const Router& router);
  void report(const Group& group, const SimulatedPod& pod, const Slot& slot, Time now,
              const std::string& timestamp);

  const Scenario& scenario_;
  const autoscaling::Policy& policy_;
  PrometheusModel& prometheus_;
  std::vector<Router> routers_;
  std::vector<Group> groups_;
  std::map<const PodSet*, Slots> slots_;
  Duration metered_{};
  std::uint64_t scrapes_ = 0;
};

}  // namespace rollscale::sim
