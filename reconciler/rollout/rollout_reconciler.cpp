#include "reconciler/rollout/rollout_reconciler.h"

#include <set>

#include "reconciler/names.h"
#include "strategies/rollout/facts.h"

namespace rollscale {
namespace {

// Enough to keep every connection busy, and few enough that a read is still fresh when its write goes out.
constexpr std::size_t kConcurrentPasses = 48;
constexpr Duration kStatusRetry = std::chrono::seconds(2);

std::vector<WorkloadName> dependenciesOf(const RolloutRecord& record) {
  std::vector<WorkloadName> names;
  for (const std::string& service : {record.spec.servingService, record.spec.candidateService}) {
    if (!service.empty()) names.push_back({.space = *record.meta.space, .kind = "Service", .name = service});
  }
  if (const auto& reference = record.workloadRef) {
    names.push_back({.space = *record.meta.space, .kind = reference->kind, .name = reference->name});
  }
  return names;
}

}  // namespace

// One pass over one Rollout: plan from the cache, confirm against the server, plan again, and write in order.
class RolloutReconciler::Pass : public std::enable_shared_from_this<Pass> {
 public:
  Pass(RolloutReconciler& owner, k8s::Key key, k8s::WorkQueue::Finish finish)
      : owner_(owner), cluster_(owner.cluster_), key_(std::move(key)), finish_(std::move(finish)) {}

  void start(const std::shared_ptr<const RolloutRecord>& record) {
    decide(record, replicaSetsOf(cluster_, *record));
    if (owner_.options_.dryRun) {
      std::string intentions;
      for (const Write& write : writes_)
        intentions += (intentions.empty() ? "would " : "; would ") + write.description;
      if (isNews(intentions)) k8s::logInfo("dry run: Rollout {}: {}", key_.text(), intentions);
      writes_.clear();
    }
    // A write to the Rollout alone is guarded by the Rollout's own version.
    if (writes_.empty() || writes_[0].kind >= Write::Kind::Rollout) {
      applyNext();
    } else if (restsOnOthers()) {
      rereadReplicaSets();
    } else {
      rereadRollout();
    }
  }

 private:
  using Then = void (Pass::*)(const k8s::Response&);

  Memory& memory() { return owner_.memories_[key_]; }
  bool isNews(const std::string& notice) {
    return std::exchange(memory().lastNotice, notice) != notice && !notice.empty();
  }

  void send(k8s::Request request, Then then) {
    cluster_.api.send(std::move(request), [self = shared_from_this(), then](const k8s::Response& response) {
      try {
        (*self.*then)(response);
      } catch (const k8s::InputError& error) {
        self->finish_(k8s::Retry{error.what()});
      }
    });
  }

  static k8s::ParsedJson parseReply(const k8s::Response& response) {
    if (!response.ok()) throw k8s::InputError(response.problem());
    return k8s::ParsedJson(response.body);
  }

  void decide(const std::shared_ptr<const RolloutRecord>& record, ReplicaSetRecords sets,
              const std::optional<TemplateSource>& source = {}) {
    writes_.clear();
    view_ = viewRollout(cluster_, record, std::move(sets));
    if (whyLeftAlone(*record, owner_.options_) || view_.awaitsReferent) return;
    const rollout::Mode mode = modeFor(*record, owner_.options_);
    rollout::Plan plan = owner_.options_.planner(view_.snapshot, mode);
    wakeAt_ = plan.wakeAt;
    for (auto sizing = plan.resizes.begin(); sizing != plan.resizes.end(); ++sizing) {
      const std::optional<std::string> rival = memory().ledger.yieldsTo(view_, *sizing->set, mode);
      if (!rival) continue;
      warn("Yielded", fmt::format("{} overwrote the size of ReplicaSet {}, so rollscale leaves it to them",
                                  *rival, sizing->set->name));
      wakeAt_ = memory().ledger.nextExpiry(view_.snapshot.now);
      plan = {.resizes = {plan.resizes.begin(), sizing}};
      break;
    }
    if (mode != owner_.options_.mode && !std::exchange(memory().yielded, true)) {
      k8s::logInfo("Rollout {}: {} manages it, so rollscale makes only a sidecar's writes", key_.text(),
                   *record->otherController);
    }
    writes_ = writesFor(view_, plan, source);
  }

  // Taking pods or traffic from one ReplicaSet trusts what we know of the others, so that must be fresh.
  // So must the room that is left for surge, if we may have used some without knowing.
  bool restsOnOthers() {
    if (memory().cacheInDoubt) return true;

    const auto inUse =
        std::ranges::count_if(view_.snapshot.replicaSets, [](const auto& set) { return set.size > 0; });
    return std::ranges::any_of(writes_, [&](const Write& write) {
      return write.risky &&
             (inUse > 1 || write.kind != Write::Kind::Resize || write.size < replicasOf(view_.snapshot));
    });
  }

  void rereadReplicaSets() {
    k8s::Selector selector = view_.selector;
    selector.add({.key = std::string(names::kHashLabel), .test = k8s::Requirement::Operator::Exists});
    send({.path = k8s::withQuery(names::replicaSets().collection(key_.space),
                                 {{"labelSelector", selector.text()}})},
         &Pass::onReplicaSets);
  }

  void onReplicaSets(const k8s::Response& response) {
    const k8s::ParsedJson list = parseReply(response);
    memory().cacheInDoubt = false;
    listed_.emplace();
    for (const k8s::Field& item : list["items"].items()) {
      if (cluster_.replicaSets.absorb(item)) listed_->insert(item["metadata"]["name"].text());
    }
    for (const std::string& name :
         {view_.snapshot.spec.candidateService, view_.snapshot.spec.servingService}) {
      if (!name.empty()) services_.push_back(name);
    }
    rereadService();
  }

  void rereadService() {
    if (services_.empty()) {
      rereadRollout();
    } else {
      send({.path = names::services().object({.space = key_.space, .name = services_.back()})},
           &Pass::onService);
    }
  }

  void onService(const k8s::Response& response) {
    if (!response.notFound()) {
      cluster_.services.absorb(parseReply(response).root());
    } else if (cluster_.services.store.find(key_.space, services_.back())) {
      finish_(k8s::Retry{});
      return;
    }
    services_.pop_back();
    rereadService();
  }

  // ReplicaSets first, then the Rollout: whoever acts on a later count then makes our write conflict.
  void rereadRollout() {
    sets_ = replicaSetsOf(cluster_, *view_.record);
    if (listed_) std::erase_if(sets_, [&](const auto& set) { return !listed_->contains(set->meta.name); });
    send({.path = names::rollouts().object(key_)}, &Pass::onRollout);
  }

  void onRollout(const k8s::Response& response) {
    if (response.notFound()) {
      finish_(k8s::Done{});
      return;
    }
    const k8s::Field fresh = rollout_.emplace(parseReply(response)).root();
    const auto record = std::make_shared<const RolloutRecord>(decodeRollout(fresh));
    if (record->uid != view_.record->uid) {
      finish_(k8s::Retry{});
      return;
    }
    const auto source =
        record->workloadRef ? std::nullopt : std::optional(TemplateSource{.rollout = fresh, .holder = fresh});
    decide(record, sets_, source);
    if (!restsOnOthers() || listed_) {
      readReferentOrApply();
    } else {
      rereadReplicaSets();
    }
  }

  void readReferentOrApply() {
    const std::optional<WorkloadRef>& reference = view_.record->workloadRef;
    if (reference && std::ranges::find(writes_, Write::Kind::Create, &Write::kind) != writes_.end()) {
      send({.path = templateResource(reference->kind).object({.space = key_.space, .name = reference->name})},
           &Pass::onReferent);
    } else {
      rollout_.reset();
      applyNext();
    }
  }

  void onReferent(const k8s::Response& response) {
    const k8s::ParsedJson holder = parseReply(response);
    if (rollout_)
      decide(view_.record, sets_, TemplateSource{.rollout = rollout_->root(), .holder = holder.root()});
    if (view_.referent && digestTemplate(podTemplateOf(holder.root())) == view_.referent->templateDigest) {
      applyNext();
    } else {
      finish_(k8s::Retry{});
    }
  }

  void applyNext() {
    if (next_ < writes_.size() && writes_[next_].kind != Write::Kind::Status) {
      const Write& write = writes_[next_];
      if (write.kind == Write::Kind::Resize) memory().ledger.intend(view_, write.name, write.size);
      send(write.request, &Pass::onWritten);
      return;
    }
    if (next_ < writes_.size()) publishStatus(writes_[next_].request);
    conclude(k8s::Done{wakeAt_});
  }

  void onWritten(const k8s::Response& response) {
    const Write& write = writes_[next_++];
    if (!response.ok()) {
      memory().cacheInDoubt |= response.mayHaveLanded();
      const bool raced = response.conflict() || response.notFound();
      const std::string problem = raced ? "" : "cannot " + write.description + ": " + response.problem();
      if (!raced && response.status != 0 && isNews(problem))
        record(k8s::Event::Type::Warning, "FailedWrite", problem);
      conclude(k8s::Retry{problem});
      return;
    }
    if (write.kind == Write::Kind::Resize) {
      noteResize(write);
    } else if (write.kind == Write::Kind::Create || write.kind == Write::Kind::MoveService) {
      record(k8s::Event::Type::Normal, write.kind == Write::Kind::Create ? "NewRevision" : "MovedService",
             write.description);
    }
    if (write.kind == Write::Kind::MoveService) {
      cluster_.services.absorb(response);
    } else if (write.kind == Write::Kind::Rollout) {
      cluster_.rollouts.absorb(response);
    } else if (write.kind != Write::Kind::Delete) {
      cluster_.replicaSets.absorb(response);
    }
    applyNext();
  }

  void noteResize(const Write& write) {
    memory().ledger.confirm(write.name, write.size);
    resizes_ += (resizes_.empty() ? "" : "; ") + write.description;
    if (const auto since = std::exchange(memory().scaledAt, std::nullopt))
      owner_.options_.onReaction(cluster_.clock.uptime() - *since);
  }

  // The pass does not wait for this, so that the next scale write never queues behind it.
  void publishStatus(k8s::Request request) {
    if (std::exchange(memory().statusInFlight, true)) return;
    request.lane = k8s::kBackgroundLane;
    cluster_.api.send(std::move(request), [&owner = owner_, key = key_](const k8s::Response& response) {
      const auto again = [&owner, key] {
        owner.memories_[key].statusInFlight = false;
        owner.queue_.add(key);
      };
      if (owner.cluster_.rollouts.absorb(response)) {
        again();
        return;
      }
      const bool raced = response.conflict() || response.notFound();
      if (!raced) k8s::logWarning("Rollout {}: cannot write status: {}", key.text(), response.problem());
      owner.memories_[key].statusRetry =
          owner.cluster_.clock.after(raced ? kStatusRetry / 40 : kStatusRetry, again);
    });
  }

  void conclude(const k8s::Outcome& outcome) {
    if (!resizes_.empty()) {
      record(k8s::Event::Type::Normal, "Scaled",
             fmt::format("{} replicas: {}", replicasOf(view_.snapshot), resizes_));
    }
    if (std::holds_alternative<k8s::Done>(outcome)) memory().scaledAt.reset();
    finish_(outcome);
  }

  void warn(const std::string& reason, const std::string& message) {
    if (isNews(message)) record(k8s::Event::Type::Warning, reason, message);
  }

  void record(k8s::Event::Type type, const std::string& reason, const std::string& message) {
    k8s::logInfo("Rollout {}: {}", key_.text(), message);
    owner_.events_.record({.apiVersion = names::rollouts().apiVersion,
                           .kind = "Rollout",
                           .object = key_,
                           .uid = view_.record->uid,
                           .type = type,
                           .reason = reason,
                           .message = message});
  }

  RolloutReconciler& owner_;
  Cluster& cluster_;
  k8s::Key key_;
  k8s::WorkQueue::Finish finish_;
  RolloutView view_;
  ReplicaSetRecords sets_;
  std::optional<std::set<std::string>> listed_;
  std::vector<std::string> services_;  // still to be read again
  std::optional<k8s::ParsedJson> rollout_;
  std::vector<Write> writes_;
  std::size_t next_ = 0;
  std::string resizes_;
  std::optional<Time> wakeAt_;
};

RolloutReconciler::RolloutReconciler(Cluster& cluster, k8s::EventRecorder& events, const Options& options)
    : cluster_(cluster),
      events_(events),
      options_(options),
      rolloutsByDependency_(cluster.rollouts.store, dependenciesOf),
      queue_(cluster.clock, "Rollout", kConcurrentPasses,
             [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) { begin(key, std::move(finish)); }) {
  const auto onDependency = [this](const WorkloadName& name) {
    for (const RolloutRecord* record :
         rolloutsByDependency_.at({.space = name.space, .kind = name.kind, .name = name.name})) {
      queue_.add(record->meta.key());
    }
  };
  cluster.rollouts.store.observe([this](const auto* before, const auto* after) { onRollout(before, after); });
  cluster.replicaSets.store.observe(
      [this](const auto* before, const auto* after) { onReplicaSet(*(after ? after : before)); });
  cluster.services.store.observe([onDependency](const auto* before, const auto* after) {
    const k8s::Meta& meta = (after ? after : before)->meta;
    onDependency({.space = *meta.space, .kind = "Service", .name = meta.name});
  });
  cluster.listen({.onLearned = [this] { reconcileAll(); },
                  .onWorkload =
                      [onDependency](const WorkloadName& name, bool specChanged) {
                        if (specChanged) onDependency(name);
                      }});
  cluster.watchRollouts();
}

void RolloutReconciler::reconcileAll() {
  for (const auto& record : cluster_.rollouts.store.all()) queue_.add(record->meta.key());
}

void RolloutReconciler::onRollout(const RolloutRecord* before, const RolloutRecord* after) {
  const k8s::Key key = (after ? after : before)->meta.key();
  if (before && after && before->spec.replicas != after->spec.replicas && options_.leading()) {
    memories_[key].scaledAt = cluster_.clock.uptime();
  }
  queue_.add(key);
}

void RolloutReconciler::onReplicaSet(const ReplicaSetRecord& set) {
  if (!set.owner->empty()) {
    const k8s::Key owner{.space = *set.meta.space, .name = *set.owner};
    if (const auto memory = memories_.find(owner);
        memory != memories_.end() && *set.replicasManager == names::kFieldManager)
      memory->second.ledger.confirm(set.meta.name, set.size);
    queue_.add(owner);
    return;
  }
  for (const auto& record : cluster_.rollouts.store.in(*set.meta.space)) {
    if (record->selector.matches(*set.labels)) queue_.add(record->meta.key());
  }
}

void RolloutReconciler::begin(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const auto record = cluster_.rollouts.store.find(key);
  if (!record) memories_.erase(key);
  if (record && options_.leading() && cluster_.watchRollouts().synced) {
    std::make_shared<Pass>(*this, key, std::move(finish))->start(record);
  } else {
    finish(k8s::Done{});
  }
}

}  // namespace rollscale
