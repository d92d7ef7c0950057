#include "simulator/harness/referee.h"

#include "reconciler/names.h"
#include "reconciler/records/rollout_status.h"
#include "strategies/rollout/facts.h"

namespace rollscale::harness {
namespace {

constexpr Duration kLongestLag = std::chrono::seconds(10);

Count specReplicas(const sim::StoredPointer& object) {
  return object ? object->fields()["spec"]["replicas"].integer().value_or(1) : 0;
}

Violation checkHold(const RolloutView& world) {
  return world.record->hold.isOn(world.snapshot.now) ? Violation("it wrote to a workload that is on hold")
                                                     : std::nullopt;
}

}  // namespace

Referee::Referee(sim::SimulatedCluster& cluster, k8s::Clock& clock, k8s::Key rollout, bool sidecar)
    : cluster_(cluster),
      clock_(clock),
      rollout_(std::move(rollout)),
      sidecar_(sidecar),
      changes_(cluster.server.store.observe([this](const sim::Change& change) { onChange(change); })) {}

void Referee::onRequest(const k8s::Request& request) {
  if (request.method == k8s::Method::Get) {
    onRead(request);
    return;
  }
  before_ = cluster_.mirror.view(rollout_);
  writingPass_ = request.pass;
}

void Referee::onRead(const k8s::Request& request) {
  if (request.path.starts_with(names::podMetrics().collection(rollout_.ns) + "?"))
    metricsFailedAt_ = cluster_.server.metrics.down ? std::optional(clock_.now()) : std::nullopt;
  const std::optional<RolloutView> truth = request.pass == 0 ? std::nullopt : cluster_.mirror.view(rollout_);
  if (!truth) return;
  Reads& reads = reads_[request.pass];
  if (request.path == names::rollouts().object(rollout_)) {
    reads.rollout = truth;
  } else if (request.path.starts_with(names::replicaSets().collection(rollout_.ns))) {
    reads.dependents = truth->snapshot;
  } else if (reads.dependents &&
             request.path ==
                 names::services().object({.ns = rollout_.ns, .name = truth->snapshot.spec.servingService})) {
    reads.services = {truth->snapshot.serving};
  }
}

void Referee::onRestart() {
  resizes_.clear();
  reads_.clear();
}

void Referee::report(const Violation& violation) {
  if (violation_ || !violation) return;
  violation_ = violation;
  history_ += "  ^ " + *violation + "\n";
}

RolloutView Referee::basisOf(RolloutView truth) const {
  const auto reads = reads_.find(writingPass_);
  if (reads == reads_.end()) return truth;
  if (const std::optional<rollout::Snapshot>& read = reads->second.dependents) {
    for (rollout::ReplicaSet& set : truth.snapshot.replicaSets) {
      if (const rollout::ReplicaSet* then = findByHash(*read, set.hash))
        set.available = std::max(set.available, then->available);
    }
  }
  if (const std::optional<RolloutView>& read = reads->second.rollout) {
    truth.record = read->record;
    truth.snapshot.spec = read->snapshot.spec;
    truth.snapshot.status = read->snapshot.status;
  }
  return truth;
}

void Referee::judge(const RolloutView& basis,
                    const std::function<Violation(const rollout::Snapshot&)>& check) {
  rollout::Snapshot world = basis.snapshot;
  std::vector<rollout::Service> services = reads_[writingPass_].services;
  if (services.empty()) services = {world.serving};
  Violation violation;
  for (const rollout::Service& service : services) {
    world.serving = service;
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
  if (const auto truth =
          !ours && object.plural == "services" ? cluster_.mirror.view(rollout_) : std::nullopt) {
    for (auto& [pass, reads] : reads_) {
      if (!reads.services.empty()) reads.services.push_back(truth->snapshot.serving);
    }
  }
  if (!ours || !before_) return;
  // A restarted operator may repeat a warning.
  if (object.plural == "events" || object.plural.starts_with("autoscaler")) return;
  ++writes_;

  const RolloutView basis = basisOf(*before_);
  report(checkHold(object.plural == "rollouts" ? *before_ : basis));
  if (resized && !change.author.guarded) report("a size was written without a resourceVersion");
  if (sidecar_ && !resized) report("a sidecar wrote something other than a size");
  if (!change.after) return;
  if (object.plural == "services") {
    judge(basis, [&](const rollout::Snapshot& world) {
      return checkServiceMove(world, object.key.name, decodeService(object.fields()).hash);
    });
  } else if (object.plural == "replicasets" && resized) {
    judgeResize(basis, object.key.name, to);
  } else if (object.plural == "rollouts" && resized) {
    judgeScale(change, from, to);
  } else if (object.plural == "rollouts") {
    report(checkStatusChange(before_->snapshot, decodeRolloutStatus(object.fields()["status"])));
  }
}

void Referee::judgeResize(const RolloutView& basis, const std::string& name, Count size) {
  const Time now = clock_.now();
  const auto setIn = [&](const rollout::Snapshot& world) {
    const auto found = std::ranges::find(world.replicaSets, name, &rollout::ReplicaSet::name);
    return found == world.replicaSets.end() ? nullptr : &*found;
  };
  if (!setIn(basis.snapshot)) return;
  judge(basis, [&](const rollout::Snapshot& world) { return checkResize(world, *setIn(world), size); });
  if (now - disturbedAt_ > kLongestLag)
    report(checkOrderAndSurge(basis.snapshot, *setIn(basis.snapshot), size));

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
