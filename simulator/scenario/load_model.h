#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/scenario/chance.h"
#include "simulator/scenario/prometheus_model.h"
#include "simulator/scenario/router.h"
#include "simulator/scenario/yardstick.h"

namespace rollscale::sim {

// One ReplicaSet, or one StatefulSet, at one moment.
struct Group {
  const Placement* placement = nullptr;
  const PodSet* set = nullptr;
  const PodCosts* costs = nullptr;
  std::string role;
  Count ready = 0;
  double trafficShare = 0;  // of all the load
  PodUse used;              // by its ready pods on average, with no noise and no warm-up
};

// Spreads load over pods, and serves what they would report to the metrics APIs.
class LoadModel {
 public:
  LoadModel(const Scenario& scenario, const std::vector<Placement>& placements,
            const autoscaling::Policy& policy, PrometheusModel& prometheus);

  // Catches up with the pods and the routers, and returns whether any had changed. Call it before the rest.
  bool regroup(Time now);
  // Lets `elapsed` pass under this load.
  void serve(double load, double previewLoad, Time now, Duration elapsed);
  void scrape(Time now, double load);
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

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
    k8s::Interned<k8s::Labels> labels;
    k8s::Symbol container;  // the one that all usage is in
  };

  Slots& slotsOf(const Group& group);
  void addGroups(const Router& router);
  void report(const Group& group, const SimulatedPod& pod, const Slot& slot, Time now,
              UsageSamples::Pod& sample);
  void reportWholeLoad(Time now, double load);

  const Scenario& scenario_;
  const autoscaling::Policy& policy_;
  PrometheusModel& prometheus_;
  bool hasQueries_;
  std::vector<Router> routers_;
  std::vector<Group> groups_;
  std::map<const PodSet*, Slots> slots_;
  Duration metered_{};
  std::uint64_t scrapes_ = 0;
};

// By a warm pod of this age that serves this many requests a second.
PodUse useOf(const PodCosts& costs, double requests, Duration age);
// The mean over a sample's window of what fades evenly from the pod's start.
double warmUpCpuOf(const PodCosts& costs, Duration age, Duration window);

}  // namespace rollscale::sim
