#include "simulator/harness/referee.h"

#include "reconciler/names.h"
#include "reconciler/records/rollout_status.h"
#include "strategies/rollout/facts.h"

namespace rollscale::harness {
namespace {

constexpr Duration kOnePass{50};
constexpr Duration kLongestLag = std::chrono::seconds(10);

Count specReplicas(const sim::StoredPointer& object) {
  return object ? object->fields()["spec"]["replicas"].integer().value_or(1) : 0;
}

}  // namespace

Referee::Referee(sim::SimulatedCluster& cluster, k8s::Clock& clock, k8s::Key rollout, bool sidecar)
    : cluster_(cluster),
      clock_(clock),
      rollout_(std::move(rollout)),
      sidecar_(sidecar),
      changes_(cluster.server.store.observe([this](const sim::Change& change) { onChange(change); })) {}

void Referee::onRequest(const k8s::Request& request) {
  if (request.method != k8s::Method::Get) {
    before_ = cluster_.mirror.view(rollout_);
  } else if (request.path == names::rollouts().object(rollout_)) {
    earlierRolloutRead_ = std::exchange(rolloutRead_, cluster_.mirror.view(rollout_));
  } else if (request.path.starts_with(names::replicaSets().collection(rollout_.space))) {
    setsRead_ = cluster_.mirror.view(rollout_);
  } else if (setsRead_ && request.path.starts_with(names::services().collection(rollout_.space) + "/")) {
    if (const auto view = cluster_.mirror.view(rollout_))
      setsRead_->snapshot.serving = view->snapshot.serving;
  } else if (request.path.starts_with(names::podMetrics().collection(rollout_.space) + "?")) {
    metricsFailedAt_ = cluster_.server.metrics.down ? std::optional(clock_.now()) : std::nullopt;
  }
}

void Referee::onRestart() {
  resizes_.clear();
  lastScale_.reset();
}

void Referee::report(const Violation& violation) {
  if (violation_ || !violation) return;
  violation_ = violation;
  history_ += "  ^ " + *violation + "\n";
}

rollout::Snapshot Referee::basis() const {
  rollout::Snapshot world = before_ ? before_->snapshot : rollout::Snapshot();
  if (rolloutRead_ && world.now - rolloutRead_->snapshot.now <= kOnePass) {
    world.spec = rolloutRead_->snapshot.spec;
    world.status = rolloutRead_->snapshot.status;
  }
  if (setsRead_ && world.now - setsRead_->snapshot.now <= kOnePass) {
    world.serving = setsRead_->snapshot.serving;
    for (rollout::ReplicaSet& set : world.replicaSets) {
      if (const rollout::ReplicaSet* then = findByHash(setsRead_->snapshot, set.hash))
        set.available = std::max(set.available, then->available);
    }
  }
  return world;
}

void Referee::onChange(const sim::Change& change) {
  const sim::Stored& object = change.object();
  const Count from = specReplicas(change.before);
  const Count to = specReplicas(change.after);
  const bool resized = from != to && (object.plural == "replicasets" || object.plural == "rollouts");
  if (resized && !violation_)
    history_ += fmt::format("  {:>7} ms  {} sets {} from {} to {}\n", clock_.uptime().count(),
                            change.author.manager, object.key.name, from, to);
  const bool ours = change.author.manager == names::kFieldManager;
  if (!ours && (object.plural == "services" || (resized && object.plural == "replicasets")))
    disturbedAt_ = clock_.now();
  if (!ours || !before_) return;
  // A restarted operator may repeat a warning, and forgets a contest.
  if (object.plural == "events" || object.plural == "autoscalers") return;
  ++writes_;

  const bool justRead = rolloutRead_ && clock_.now() - rolloutRead_->snapshot.now <= kOnePass;
  if ((justRead && object.plural != "rollouts" ? rolloutRead_ : before_)->record->held)
    report("it wrote to a workload that is on hold");
  if (resized && !change.author.guarded) report("a size was written without a resourceVersion");
  if (sidecar_ && !resized) report("a sidecar wrote something other than a size");
  if (!change.after) return;
  if (object.plural == "services") {
    report(checkServiceMove(basis(), object.key.name, decodeService(object.fields()).hash));
  } else if (object.plural == "replicasets" && resized) {
    judgeResize(change, to);
  } else if (object.plural == "rollouts" && resized) {
    judgeScale(change, from, to);
  } else if (object.plural == "rollouts") {
    report(checkStatusChange(before_->snapshot, decodeRolloutStatus(object.fields()["status"])));
  }
}

void Referee::judgeResize(const sim::Change& change, Count size) {
  rollout::Snapshot world = basis();
  const std::string& name = change.object().key.name;
  const auto set = std::ranges::find(world.replicaSets, name, &rollout::ReplicaSet::name);
  if (set == world.replicaSets.end()) return;
  if (earlierRolloutRead_ && world.now - earlierRolloutRead_->snapshot.now <= kOnePass &&
      checkResize(world, *set, size))
    world.spec = earlierRolloutRead_->snapshot.spec;
  report(checkResize(world, *set, size));
  if (before_) world.serving = before_->snapshot.serving;
  if (world.now - disturbedAt_ > kLongestLag) report(checkOrderAndSurge(world, *set, size));

  constexpr std::ptrdiff_t kTradeOfWrites = 12;
  const std::int64_t generation = before_ ? before_->record->generation : 0;
  auto& earlier = resizes_[fmt::format("{} {}", name, size)];
  earlier.emplace_back(world.now, generation);
  const auto isRecent = [&](const auto& write) {
    return write.second == generation && world.now - write.first < std::chrono::seconds(20);
  };
  if (std::ranges::count_if(earlier, isRecent) >= kTradeOfWrites)
    report("it traded writes with another controller");
}

void Referee::judgeScale(const sim::Change& change, Count from, Count to) {
  // Putting back a count that someone else lowered is not driven by metrics.
  if (k8s::replicasManager(change.before->fields()) != names::kFieldManager) return;
  if (to < from && metricsFailedAt_) report("it scaled down on failed metrics");
  if (const auto last = std::exchange(lastScale_, clock_.now());
      last && clock_.now() - *last < autoscaling::kSyncPeriod) {
    report("two metric-driven writes were less than a sync period apart");
  }
}

}  // namespace rollscale::harness
