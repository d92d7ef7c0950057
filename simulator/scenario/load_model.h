#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "simulator/scenario/scenario.h"
#include "simulator/world/simulated_cluster.h"

namespace rollscale::sim {

// One pool's workload, and the cluster that it is in.
struct Placement {
  SimulatedCluster* cluster = nullptr;
  std::string pool;
  std::string plural;
  k8s::Key key;
};

// One ReplicaSet, or one Deployment, at one moment.
struct Group {
  const Placement* placement = nullptr;
  const PodSet* set = nullptr;
  const PodCosts* costs = nullptr;
  std::string role;
  double trafficShare = 0;  // of all the load
  double requestsPerPod = 0;
};

// A group's mean usage as a multiple of a metric's target per pod, if it has ready pods.
std::optional<double> ratioOf(const Group& group, const autoscaling::Metric& metric,
                              const autoscaling::Policy& policy, Time now);

// Spreads load over pods, and serves what they would report to the metrics APIs.
class LoadModel {
 public:
  LoadModel(const Scenario& scenario, std::vector<Placement> placements, const autoscaling::Policy& policy)
      : scenario_(scenario),
        placements_(std::move(placements)),
        policy_(policy),
        routes_(placements_.size()) {}

  // Lets `elapsed` pass under this load. The result is good until pods next change.
  const std::vector<Group>& serve(double load, double previewLoad, Time now, Duration elapsed);
  void scrape(Time now, double load);

 private:
  using Shares = std::map<std::string, double>;  // by ReplicaSet; empty when every pod gets the same
  struct Routing {
    std::deque<std::pair<Time, Shares>> history;
    std::map<std::string, std::string> roles;
    k8s::Version seenAt = 0;
  };
  struct Meter {
    double requestSeconds = 0;
    double seconds = 0;
  };

  void updateRouting(std::size_t pool, Time now);
  void addGroups(std::size_t pool);
  void report(const Group& group, const SimulatedPod& pod, Time now, const std::string& timestamp);

  const Scenario& scenario_;
  std::vector<Placement> placements_;
  const autoscaling::Policy& policy_;
  std::vector<Routing> routes_;
  std::vector<Group> groups_;
  std::map<const PodSet*, Meter> meters_;
};

}  // namespace rollscale::sim
