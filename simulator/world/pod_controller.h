#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "simulator/server/object_store.h"
#include "simulator/server/virtual_clock.h"
#include "strategies/autoscaling/workload.h"

namespace rollscale::sim {

struct SimulatedPod {
  std::string name;
  Time created;
  Time readyAt;
  bool ready = false;
};

// The pods of one ReplicaSet or StatefulSet.
struct PodSet {
  StoredPointer owner;
  k8s::Labels labels;
  autoscaling::Requests requests;
  std::vector<SimulatedPod> pods;  // oldest first
  [[nodiscard]] Count readyPods() const;
};

// The ReplicaSet controller and the kubelet in one: it makes pods, starts them, and reports their numbers.
class PodController {
 public:
  using Name = std::pair<std::string, k8s::Key>;  // the owner's plural and key
  using StartUp = std::function<Duration(const Stored& owner)>;

  // Without `publishPods` there are no Pod objects, which is faster when nothing autoscales.
  PodController(ObjectStore& store, k8s::Clock& clock, StartUp startUp, bool publishPods);
  // So that pods of two clusters have different names, as they would.
  void numberPodsFrom(std::uint64_t serial) { serial_ = serial; }

  [[nodiscard]] const std::map<Name, PodSet>& sets() const { return sets_; }
  // Up to `count` of a ReplicaSet's ready pods die, and are replaced.
  void crash(const k8s::Key& replicaSet, Count count);

 private:
  void sync(const Name& name);
  void add(PodSet& set);
  void remove(PodSet& set, std::size_t index);
  void publish(const PodSet& set, const SimulatedPod& pod);

  ObjectStore& store_;
  k8s::Clock& clock_;
  StartUp startUp_;
  bool publishPods_;
  std::map<Name, PodSet> sets_;
  std::uint64_t serial_ = 0;
  k8s::TimerGroup timers_;
  k8s::Handle changes_;
};

}  // namespace rollscale::sim
