#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "k8sclient/api/discovery.h"
#include "k8sclient/cache/cache.h"
#include "reconciler/index.h"
#include "reconciler/pod_index.h"
#include "reconciler/records/autoscaler_record.h"
#include "reconciler/records/rollout_record.h"
#include "reconciler/records/workload_records.h"

namespace rollscale {

// A store that is watched from the first time that something needs it.
template <typename Record>
struct Watched {
  k8s::Store<Record> store;
  std::optional<k8s::Cache<Record>> cache;

  bool absorb(const k8s::Field& object) { return cache && cache->absorb(object); }
  // Takes in the object in a successful reply. Returns false if there is none.
  bool absorb(const k8s::Response& response) {
    try {
      return response.ok() && absorb(k8s::ParsedJson(response.body).root());
    } catch (const k8s::InputError&) {
      return false;
    }
  }
};

// The objects of one scalable kind other than Rollout.
struct Scalables {
  std::string kind;
  Watched<ScalableRecord> objects;
  k8s::Store<ScaleRecord> scales;
};

// Whether some caches can be relied on.
struct Readiness {
  bool synced = true;
  bool live = true;  // synced, and still being watched
  std::string problem;

  Readiness& operator&=(const k8s::Watcher& watcher);
};

// What Argo last made of a Rollout's spec, for templates and steps that we cannot match ourselves.
struct ArgoVerdict {
  Digest templateDigest = 0;
  Digest stepsDigest = 0;
  std::int64_t revision = 0;
  std::string podHash;
  std::string stepsHash;
};

struct WorkloadName {
  std::string ns;
  std::string group;
  std::string kind;
  std::string name;
  std::string cluster;  // empty for the one that holds the autoscaler
  // A kind is the same in lower case.
  bool operator<(const WorkloadName& other) const;
  [[nodiscard]] bool isOfKind(const WorkloadName& other) const;
};
WorkloadName workloadOf(const AutoscalerRecord& autoscaler, const pools::Pool& pool);

// What rollscale knows of one cluster, or of one namespace in it. It must outlive any reply from its Api.
class Cluster {
 public:
  struct Listener {
    std::function<void()> onLearned;  // a list or a discovery has completed
    // A workload or a workloadRef's template has been created, deleted or changed.
    std::function<void(const WorkloadName&, bool specChanged)> onWorkload;
  };

  Cluster(k8s::Api& server, k8s::Clock& time, std::string ns);
  void listen(Listener listener) { listeners_.push_back(std::move(listener)); }

  // Leaves out other Rollouts, and their ReplicaSets and pods. Call it before those are watched.
  void focusOn(const RolloutRecord& rollout);

  // Each of these starts its watches when it is first called.
  Readiness watchRollouts();
  Readiness watchOtherReplicaSets();
  Readiness watchPods();
  Readiness watchAutoscalers();
  Readiness watchOtherAutoscalers();
  Watched<TemplateRecord>& watchTemplates(const std::string& kind);
  Scalables& watchScalables(const k8s::Resource& resource, const std::string& kind);

  [[nodiscard]] const std::vector<const k8s::Watcher*>& watchers() const { return watchers_; }
  [[nodiscard]] const std::string& scope() const { return ns_; }
  [[nodiscard]] const ArgoVerdict* argoVerdict(const k8s::Key& rollout) const;
  // Each cached object that is on hold now, with its kind.
  void forEachHold(
      const std::function<void(const std::string&, const k8s::Meta&, const WriteHold&)>& visit) const;

  k8s::Api& api;
  k8s::Clock& clock;
  k8s::Discovery discovery;
  Watched<RolloutRecord> rollouts;
  Watched<ReplicaSetRecord> replicaSets;
  Watched<OwnershipRecord> otherReplicaSets;
  Watched<ServiceRecord> services;
  Watched<PodRecord> pods;
  Watched<AutoscalerRecord> autoscalers;
  Watched<AutoscalerRecord> hpas;
  Watched<AutoscalerRecord> scaledObjects;
  Index<k8s::Key, ReplicaSetRecord> replicaSetsByOwner;
  Index<WorkloadName, AutoscalerRecord> autoscalersByTarget;
  Index<WorkloadName, AutoscalerRecord> hpasByTarget;
  Index<WorkloadName, AutoscalerRecord> scaledObjectsByTarget;
  PodIndex podsByLabel;

 private:
  template <typename Record>
  const k8s::Watcher& watch(Watched<Record>& watched, Record (*decode)(const k8s::Field&),
                            const k8s::Query& query);
  template <typename Record>
  void announce(k8s::Store<Record>& store, const std::string& group, const std::string& kind);
  void rememberVerdict(const RolloutRecord* before, const RolloutRecord* after);
  void learned() const;

  std::string ns_;
  k8s::Query rolloutQuery_;
  k8s::Query replicaSetQuery_;
  k8s::Query podQuery_;
  std::vector<Listener> listeners_;
  std::vector<const k8s::Watcher*> watchers_;
  std::map<std::string, Watched<TemplateRecord>> templates_;
  std::map<std::string, Scalables> scalables_;
  std::map<k8s::Key, ArgoVerdict> verdicts_;
};

k8s::Resource templateResource(const std::string& kind);

}  // namespace rollscale
