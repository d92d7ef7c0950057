#include "reconciler/autoscaler/step.h"

#include "reconciler/names.h"

namespace rollscale {
namespace {

using Age = AutoscalerMemory::Age;

// The API server gives up on a request after one minute.
constexpr Duration kLatestLanding = std::chrono::minutes(2);

void recordLanding(const AutoscalerRecord& autoscaler, std::size_t pool, AutoscalerMemory& memory, Time now) {
  // Only a restore is written with no change of the total pending.
  if (!autoscaler.hasPools() && !memory.calculation.pending) memory.resets.restoredAt = now;
  confirmWrite(autoscaler.policy, pool, memory.calculation, now);
}

class Stepper {
 public:
  Stepper(const AutoscalerRecord& autoscaler, Reasoning& reasoning, AutoscalerMemory& memory, Time now)
      : autoscaler_(autoscaler),
        policy_(autoscaler.policy),
        reasoning_(reasoning),
        scales_(reasoning.observation.scales),
        members_(reasoning.observation.members),
        memory_(memory),
        calculation_(memory.calculation),
        now_(now) {}

  AutoscalerEffect run() {
    const Observation& observation = reasoning_.observation;
    if (!observation.specProblem.empty()) return refuse("InvalidSpec", observation.specProblem);
    if (autoscaler_.metricsFrom && policy_.metrics.empty()) return standAside(*autoscaler_.metricsFrom);
    // What is borrowed changes without our generation.
    if (autoscaler_.metricsFrom || memory_.generation != autoscaler_.generation || memory_.age != Age::Live)
      alignWithSpec(autoscaler_, memory_);
    if (std::ranges::none_of(members_, &pools::Member::reachable))
      return refuse("FailedGetScale", scales_[0].problem);
    if (const auto pool = findOutdatedScale()) return RereadScale{*pool};

    reasoning_.ownership = ownershipOf(autoscaler_, observation, now_);
    const bool acts = reasoning_.ownership.mode == Ownership::Mode::Act && !observation.dryRun;
    catchUp(acts);
    // KEDA has put it to sleep, and what it needed before says nothing of when it wakes.
    if (autoscaler_.metricsFrom && members_[0].workload.replicas == 0) {
      calculation_.history = {};
      calculation_.pools[0].workload = {};
    }
    if (const auto write = guardAgainstResets(acts)) return RestoreScale{*write};
    if (!observation.hasMetrics) return {};

    if (reasoning_.ownership.mode != Ownership::Mode::Act || !autoscaler_.hasPools())
      calculation_.total.reset();
    pools::Proposals proposals = proposeForPools(policy_, autoscaler_.pools, members_, calculation_, now_);
    bounds::Signals signals = bounds::signalsOf(policy_, proposals, members_);
    // A 0 that is not known to be ours would never be left.
    signals.partlyUnseen |= !observation.canRemember;
    reasoning_.bounds =
        effectiveBounds(policy_, autoscaler_.overrides, autoscaler_.pools, signals, memory_.bounds, now_);
    reasoning_.forecast = consultForecast(proposals);
    proposals.floor = std::max(proposals.floor, reasoning_.forecastFloor());
    reasoning_.allocation = allocate(policy_, reasoning_.bounds, autoscaler_.pools, members_,
                                     std::move(proposals), calculation_, now_);
    followShadow();
    return acts ? intendAllocation() : ApplyDecision();
  }

 private:
  AutoscalerEffect refuse(std::string reason, std::string problem) {
    reasoning_.problemReason = std::move(reason);
    reasoning_.problem = std::move(problem);
    return reasoning_.observation.hasMetrics ? AutoscalerEffect(ApplyDecision()) : std::monostate();
  }

  // Whatever count is found afterwards is not a reset, and starts the windows again.
  AutoscalerEffect standAside(const AutoscalerRecord::MetricsFrom& from) {
    memory_.resets = {};
    memory_.shadow.reset();
    memory_.age = Age::Old;
    calculation_.history.recommendations.clear();
    if (from.state != AutoscalerRecord::MetricsFrom::State::Paused)
      return refuse("FailedGetMetricsFrom", from.problem);
    reasoning_.ownership = {.mode = Ownership::Mode::Held, .reason = "Paused", .message = from.problem};
    return refuse("ScalingDisabled", from.problem);
  }

  [[nodiscard]] std::optional<std::size_t> findOutdatedScale() const {
    for (std::size_t pool = 0; pool < members_.size(); ++pool) {
      if (members_[pool].reachable && scales_[pool].version < memory_.workloads[pool].leastVersion)
        return pool;
    }
    return std::nullopt;
  }

  [[nodiscard]] Count lastKnownSize(std::size_t pool) const {
    const std::vector<StoredStatus::Pool>& stored = autoscaler_.status.pools;
    const auto found = std::ranges::find(stored, autoscaler_.pools[pool].name, &StoredStatus::Pool::name);
    return calculation_.pools[pool].size.value_or(found == stored.end() ? 0 : found->desired);
  }

  // A write whose reply was lost has landed if its size is there.
  void settleWrite(std::size_t pool) {
    if (calculation_.pools[pool].intendedSize == members_[pool].workload.replicas) {
      recordLanding(autoscaler_, pool, memory_, now_);
    } else {
      abandonWrite(pool, calculation_);
    }
    memory_.workloads[pool].leastVersion = 0;
  }

  // Accounts for changes that the memory does not know of.
  void catchUp(bool acts) {
    Count before = 0;
    Count found = 0;
    Count growth = 0;
    bool byUs = false;
    for (std::size_t pool = 0; pool < members_.size(); ++pool) {
      pools::PoolMemory& known = calculation_.pools[pool];
      Count& size = members_[pool].workload.replicas;
      if (members_[pool].reachable) {
        if (known.size != size) {
          reasoning_.found.push_back({.pool = pool,
                                      .from = known.size,
                                      .to = size,
                                      .wasIntended = known.intendedSize == size,
                                      .whileAway = memory_.age != Age::Live});
        }
        settleWrite(pool);
        byUs |= known.size.value_or(size) != size && scales_[pool].manager == names::kFieldManager;
        growth += size - lastKnownSize(pool);
        before += std::exchange(known.size, size).value_or(size);
      } else {
        size = lastKnownSize(pool);
        before += size;
      }
      found += size;
    }
    // Another autoscaler's changes count against our rate policies, so that a takeover is seamless.
    if (!acts || byUs) recordScale(policy_, before, found, calculation_.history, now_);
    // Of our own, the time is not known, so the policies get no credit for it.
    if (acts && byUs && before != found)
      calculation_.landedAt = calculation_.history.lastWrite = calculation_.history.unrecordedChange = now_;
    // Pods that someone has added are cut like any others, by the metrics and the policies.
    if (std::optional<Count>& total = calculation_.total; total && growth > 0)
      total = std::clamp(found, *total, *total + growth);
    if (calculation_.total && byUs) calculation_.total = std::min(*calculation_.total, found);
    settleSleep(found);
    if (acts && found > before) memory_.bounds.idle.reset();
    if (memory_.age != Age::Live) resume(found, before != found);
  }

  void settleSleep(Count found) {
    bool& asleep = calculation_.asleep;
    std::optional<Time>& sentAt = calculation_.zeroSentAt;
    const bool allSeen = std::ranges::all_of(members_, &pools::Member::reachable);
    if (allSeen && sentAt && (found == 0 || now_ > *sentAt + kLatestLanding)) sentAt.reset();
    if (found > 0 && !sentAt) asleep = false;
    if (const auto& from = autoscaler_.metricsFrom) {
      asleep &= from->kind != AutoscalerRecord::Kind::ScaledObject;
    } else if (const std::optional<Rival>& rival = reasoning_.observation.rival; rival && found == 0) {
      asleep = rival->wakesFromZero.value_or(asleep);
    }
  }

  // What was running at the start is taken to be needed, unless the memory is recent and accounts for it.
  void resume(Count found, bool changed) {
    std::optional<Count>& total = calculation_.total;
    // A count that someone set during an outage of any length is not put back.
    if (memory_.age == Age::Old && changed) {
      total.reset();
      memory_.resets = {};
    }
    if (total) *total += unexplainedSurplus(autoscaler_.pools, members_, *total);
    if (std::optional<pools::Shadow>& shadow = memory_.shadow; shadow && memory_.age == Age::Old)
      shadow->history.recommendations.push_back({.at = now_, .replicas = shadow->replicas});
    if (std::exchange(memory_.age, Age::Live) == Age::Old || changed)
      calculation_.history.recommendations.push_back(
          {.at = now_, .replicas = autoscaler_.hasPools() ? total.value_or(found) : found});
  }

  std::optional<ScaleWrite> guardAgainstResets(bool acts) {
    autoscaling::ResetGuard& resets = memory_.resets;
    const auto& from = autoscaler_.metricsFrom;
    const bool mayGrow =
        !from || !policy_.behavior || policy_.behavior->up.select != autoscaling::Rules::Select::Disabled;
    if (!acts || autoscaler_.hasPools() || !mayGrow) {
      resets = {};
      return std::nullopt;
    }
    const ScaleObservation& scale = scales_[0];
    // Once a count has been 0, the API server no longer records who writes it through /scale.
    const bool byKeda = from && from->kind == AutoscalerRecord::Kind::ScaledObject &&
                        (scale.manager.empty() || scale.manager.starts_with("keda"));
    if (scale.replicas && (scale.manager == names::kFieldManager || byKeda)) resets.settled = scale.replicas;
    const std::optional<Count> needed =
        resets.observe(policy_.calculation, highestCount(policy_, autoscaler_.overrides, memory_.bounds),
                       scale.replicas, now_);
    if (!scale.manager.empty() && scale.manager != names::kFieldManager) memory_.resetBy = scale.manager;
    if (memory_.resetBy.empty()) memory_.resetBy = "another writer";
    if (resets.isContested(now_)) reasoning_.contestedBy = memory_.resetBy;
    return needed ? std::optional(intend(0, *needed)) : std::nullopt;
  }

  std::optional<forecast::Advice> consultForecast(const pools::Proposals& proposals) {
    using enum forecast::Advice::State;
    if (autoscaler_.forecast == forecast::Mode::Disabled) return std::nullopt;
    forecast::Advice advice{.state = Recalling, .at = now_};
    if (const std::optional<std::size_t> metric = forecast::metricToForecast(policy_); !metric) {
      advice.state = NothingToForecast;
    } else if (!memory_.tracks.empty() && !follow(memory_.forecastSubject, memory_.tracks[0], now_)) {
      advice.state = Learning;
      advice.learningLeft = predict(forecast::Memory(), {}, now_).learningLeft;
    } else if (!memory_.tracks.empty()) {
      const bounds::Bound& minimum = reasoning_.bounds.minimum;
      advice = advise({.policy = policy_,
                       .metric = *metric,
                       .proposals = proposals,
                       .members = members_,
                       .learned = calculation_.pools,
                       .isPinnedUp = minimum.origin == bounds::Origin::Pin &&
                                     proposals.byMetric[*metric].replicas < minimum.replicas},
                      memory_.tracks[0], now_);
    }
    if (advice.state != Recalling && advice.state != NoRecentDemand) return advice;
    const auto last = carriedOver(autoscaler_.status.forecast, proposals.whole.replicas, now_);
    return last && (advice.state == Recalling || last->floor > 0) ? last : advice;
  }

  // The decision for the real count has been made all the same, so that a takeover finds its windows filled.
  void followShadow() {
    std::optional<pools::Shadow>& shadow = memory_.shadow;
    const Count actual = members_[0].workload.replicas;
    if (reasoning_.ownership.mode != Ownership::Mode::Observe || autoscaler_.hasPools() ||
        policy_.calculation != autoscaling::Calculation::RolloutAware || actual == 0) {
      shadow.reset();
      return;
    }
    if (!shadow) shadow = {.replicas = actual};
    // The bounds say when it would wake, and the real pods with how many.
    if (shadow->replicas == 0) {
      shadow = {.replicas = reasoning_.allocation.decision.desired};
      return;
    }
    reasoning_.actualReplicas = actual;
    reasoning_.allocation =
        allocateInShadow(policy_, reasoning_.bounds, autoscaler_.pools[0], members_[0],
                         calculation_.pools[0].workload, reasoning_.forecastFloor(), *shadow, now_);
  }

  ScaleWrite intend(std::size_t pool, Count size) {
    calculation_.pools[pool].intendedSize = size;
    memory_.workloads[pool].leastVersion = scales_[pool].version + 1;
    return {.pool = pool, .from = members_[pool].workload.replicas, .to = size};
  }

  ApplyDecision intendAllocation() {
    const auto& [decision, steps] = reasoning_.allocation;
    ApplyDecision apply;
    for (std::size_t pool = 0; pool < steps.size(); ++pool) {
      if (steps[pool].replicas != members_[pool].workload.replicas)
        apply.writes.push_back(intend(pool, steps[pool].replicas));
    }
    const Count total = decision.notBefore ? decision.current : decision.desired;
    if (apply.writes.empty()) {
      calculation_.total = total == 0 ? std::nullopt : std::optional(total);
      if (!autoscaler_.hasPools()) memory_.resets.settled = total;
    } else {
      if (total == 0) {
        calculation_.asleep = true;
        calculation_.zeroSentAt = now_;
      }
      calculation_.pending = {.at = now_,
                              .from = decision.current,
                              .to = total,
                              .byLoad = decision.verdict == autoscaling::Verdict::Metrics ||
                                        decision.verdict == autoscaling::Verdict::Thresholds};
    }
    return apply;
  }

  const AutoscalerRecord& autoscaler_;
  const autoscaling::Policy& policy_;
  Reasoning& reasoning_;
  const std::vector<ScaleObservation>& scales_;
  std::vector<pools::Member>& members_;
  AutoscalerMemory& memory_;
  pools::Memory& calculation_;
  Time now_;
};

}  // namespace

AutoscalerStep stepAutoscaler(const AutoscalerPointer& autoscaler, Observation observation,
                              AutoscalerMemory memory, Time now) {
  AutoscalerStep step{.reasoning = {.autoscaler = autoscaler, .observation = std::move(observation)},
                      .memory = std::move(memory)};
  step.effect = Stepper(*autoscaler, step.reasoning, step.memory, now).run();
  step.reasoning.asleep =
      step.memory.calculation.asleep || (step.memory.workloads.empty() && autoscaler->status.holds("Asleep"));
  return step;
}

void recordReply(const AutoscalerRecord& autoscaler, const ScaleWrite& write, const k8s::Response& reply,
                 AutoscalerMemory& memory, Time now) {
  pools::Memory& calculation = memory.calculation;
  if (calculation.pending) calculation.pending->at = now;
  if (reply.ok()) {
    recordLanding(autoscaler, write.pool, memory, now);
    if (!autoscaler.hasPools()) memory.resets.settled = write.to;
  } else if (reply.conflict()) {
    // The cache is known to be behind, so it must still pass the version that was read.
    abandonWrite(write.pool, calculation);
  } else if (!reply.mayHaveLanded()) {
    withdraw(write, memory);
  } else if (calculation.pending) {
    // It may land yet, so the next must keep its distance.
    calculation.history.lastWrite = now;
  }
}

void withdraw(const ScaleWrite& write, AutoscalerMemory& memory) {
  abandonWrite(write.pool, memory.calculation);
  memory.workloads[write.pool].leastVersion = 0;
}

}  // namespace rollscale
