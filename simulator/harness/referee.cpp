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

Violation checkHold(const RolloutView& world) {
  return world.record->held ? Violation("it wrote to a workload that is on hold") : std::nullopt;
}

}  // namespace

Referee::Referee(sim::SimulatedCluster& cluster, k8s::Clock& clock, k8s::Key rollout, bool sidecar)
    : cluster_(cluster),
      clock_(clock),
      rollout_(std::move(rollout)),
      sidecar_(sidecar),
      changes_(cluster.server.store.observe([this](const sim::Change& change) { onChange(change); })) {}

void Referee::onRequest(const k8s::Request& request) {
  const auto isPast = [this](const RolloutView& read) { return clock_.now() - read.snapshot.now > kOnePass; };
  std::erase_if(rolloutReads_, isPast);
  if (setsRead_ && isPast(*setsRead_)) setsRead_.reset();

  if (request.method != k8s::Method::Get) {
    before_ = cluster_.mirror.view(rollout_);
  } else if (request.path == names::rollouts().object(rollout_)) {
    if (auto view = cluster_.mirror.view(rollout_)) rolloutReads_.push_back(std::move(*view));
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

std::vector<RolloutView> Referee::bases() const {
  if (!before_) return {};
  RolloutView world = *before_;
  if (setsRead_) {
    world.snapshot.serving = setsRead_->snapshot.serving;
    for (rollout::ReplicaSet& set : world.snapshot.replicaSets) {
      if (const rollout::ReplicaSet* then = findByHash(setsRead_->snapshot, set.hash))
        set.available = std::max(set.available, then->available);
    }
  }
  if (rolloutReads_.empty()) return {world};
  std::vector<RolloutView> worlds;
  for (const RolloutView& read : rolloutReads_) {
    world.record = read.record;
    world.snapshot.spec = read.snapshot.spec;
    world.snapshot.status = read.snapshot.status;
    worlds.push_back(world);
  }
  return worlds;
}

void Referee::judge(const std::function<Violation(const RolloutView&)>& check) {
  Violation violation;
  for (const RolloutView& world : bases()) {
    violation = check(world);
    if (!violation) return;
  }
  report(violation);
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

  if (object.plural == "rollouts") {
    report(checkHold(*before_));
  } else {
    judge(checkHold);
  }
  if (resized && !change.author.guarded) report("a size was written without a resourceVersion");
  if (sidecar_ && !resized) report("a sidecar wrote something other than a size");
  if (!change.after) return;
  if (object.plural == "services") {
    judge([&](const RolloutView& world) {
      return checkServiceMove(world.snapshot, object.key.name, decodeService(object.fields()).hash);
    });
  } else if (object.plural == "replicasets" && resized) {
    judgeResize(change, to);
  } else if (object.plural == "rollouts" && resized) {
    judgeScale(change, from, to);
  } else if (object.plural == "rollouts") {
    report(checkStatusChange(before_->snapshot, decodeRolloutStatus(object.fields()["status"])));
  }
}

void Referee::judgeResize(const sim::Change& change, Count size) {
  const std::string& name = change.object().key.name;
  const Time now = clock_.now();
  judge([&](const RolloutView& view) -> Violation {
    rollout::Snapshot world = view.snapshot;
    const auto set = std::ranges::find(world.replicaSets, name, &rollout::ReplicaSet::name);
    if (set == world.replicaSets.end()) return std::nullopt;
    if (Violation violation = checkResize(world, *set, size)) return violation;
    if (before_) world.serving = before_->snapshot.serving;
    return now - disturbedAt_ > kLongestLag ? checkOrderAndSurge(world, *set, size) : std::nullopt;
  });

  constexpr std::ptrdiff_t kTradeOfWrites = 12;
  const std::int64_t generation = before_ ? before_->record->generation : 0;
  auto& earlier = resizes_[fmt::format("{} {}", name, size)];
  earlier.emplace_back(now, generation);
  const auto isRecent = [&](const auto& write) {
    return write.second == generation && now - write.first < std::chrono::seconds(20);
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
