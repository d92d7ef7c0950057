#pragma once

#include <deque>

#include "k8sclient/api/dispatcher.h"
#include "reconciler/autoscaler/autoscaler_reconciler.h"
#include "reconciler/rollout/rollout_reconciler.h"
#include "reconciler/write_gate.h"

namespace rollscale {

// All of rollscale, on any Api and Clock. The Apis must deliver nothing more once it is destroyed.
class Operator {
 public:
  Operator(k8s::Api& api, k8s::Clock& clock, Options options, const MemberClusters& members = {},
           const PrometheusServers& servers = {});

  // Call it on becoming the leader.
  void takeOver();
  // Whether it knows enough to size ReplicaSets.
  Readiness readiness() { return cluster().watchRollouts(); }

  Cluster& cluster() { return fleet_.home().cluster; }
  Fleet& fleet() { return fleet_; }
  AutoscalerReconciler& autoscalers() { return autoscalers_; }
  [[nodiscard]] const RolloutReconciler& rollouts() const { return rollouts_; }
  [[nodiscard]] const WriteGate::Counts& replies() const { return replies_; }
  [[nodiscard]] std::size_t requestsWaiting() const { return links_.front().dispatcher.waiting(); }
  [[nodiscard]] const k8s::EventRecorder& events() const { return events_; }

 private:
  struct Link {
    Link(k8s::Api& server, k8s::Clock& clock, std::function<bool()> open, WriteGate::Counts& counts)
        : gate(server, std::move(open), counts), dispatcher(gate, clock) {}
    WriteGate gate;
    k8s::Dispatcher dispatcher;
  };

  k8s::Api& connect(k8s::Api& server, k8s::Clock& clock);
  MemberClusters connect(MemberClusters members, k8s::Clock& clock);

  Options options_;
  WriteGate::Counts replies_;
  std::deque<Link> links_;
  k8s::Api& home_;
  Fleet fleet_;
  k8s::EventRecorder events_;
  Executor executor_;
  RolloutReconciler rollouts_;
  AutoscalerReconciler autoscalers_;
};

}  // namespace rollscale
