#include "strategies/rollout/progression.h"

#include <algorithm>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

constexpr std::string_view kCanaryPause = "CanaryPauseStep";
constexpr std::string_view kBlueGreenPause = "BlueGreenPause";

bool isWholeAt(const ReplicaSet& set, Count size) {
  return set.size == size && set.available >= size;
}

void clearPauses(Status& status) {
  status.pauses.clear();
  status.controllerPause = false;
}

void clearRelease(Status& status) {
  clearPauses(status);
  status.abort = false;
  status.abortedAt.reset();
  status.promoteFull = false;
  status.previewCheckpoint = false;
}

class Progression {
 public:
  Progression(const Snapshot& snapshot, const std::vector<Sizing>& sizings)
      : snapshot_(snapshot), sizings_(sizings), result_{.status = snapshot.status}, status_(result_.status) {}

  Progress run() && {
    if (!specProblem(snapshot_).empty()) return std::move(result_);
    if (const ReplicaSet* stable = stableBehindNewService(); stable && mayReturnTo(*stable)) {
      move(snapshot_.spec.servingService, snapshot_.serving, *stable);
      return std::move(result_);
    }
    const bool mayAdvance = !needsArgo(snapshot_) && !snapshot_.spec.paused;
    if (isReleaseOutdated(snapshot_) && (mayAdvance || !stableSet(snapshot_))) {
      startRelease();
    } else if (const ReplicaSet* current = currentSet(snapshot_)) {
      if (isAborted(snapshot_)) {
        returnToStable();
      } else if (mayAdvance && !isHalted(snapshot_)) {
        advance(*current);
      }
    }
    return std::move(result_);
  }

 private:
  // The sizes of the same plan are written first, and may take pods away.
  [[nodiscard]] bool canServeAll(const ReplicaSet& set) const {
    const Sizing* sizing = findSizing(sizings_, &set);
    return isWholeAt(set, replicasOf(snapshot_)) && sizing && sizing->next >= set.size;
  }

  // Being a few pods short is better than serving a preview that nobody has approved.
  [[nodiscard]] bool mayReturnTo(const ReplicaSet& stable) const {
    return canServeAll(stable) ||
           (!isPromoted(status_) && 2 * lastingAvailable(stable) > replicasOf(snapshot_));
  }

  // An active Service that has been replaced selects every pod, a preview's too. That is no promotion.
  [[nodiscard]] const ReplicaSet* stableBehindNewService() const {
    return blueGreenOf(snapshot_) && snapshot_.serving.hash.empty() ? stableSet(snapshot_) : nullptr;
  }

  [[nodiscard]] std::optional<Count> indexOrNone(bool atEnd) const {
    const Canary* canary = canaryOf(snapshot_);
    if (!canary || canary->steps.empty()) return std::nullopt;
    return atEnd ? std::ssize(canary->steps) : 0;
  }

  void startRelease() {
    const ReplicaSet* wanted = findByHash(snapshot_, snapshot_.templateHash);
    if (!wanted || wanted != &snapshot_.replicaSets.front()) {
      result_.revision = snapshot_.replicaSets.empty() ? 1 : snapshot_.replicaSets.front().revision + 1;
    }
    clearRelease(status_);
    status_.currentHash = snapshot_.templateHash;
    status_.stepsHash = snapshot_.stepsHash;
    if (!stableSet(snapshot_)) {
      // A first deploy has nothing to compare with. If only status was lost, what is active stays stable.
      const ReplicaSet* active = activeSet(snapshot_);
      status_.stableHash = active ? active->hash : status_.currentHash;
    }
    status_.stepIndex = indexOrNone(isPromoted(status_));
  }

  void advance(const ReplicaSet& current) {
    status_.abort = false;
    status_.abortedAt.reset();
    status_.stepsHash = snapshot_.stepsHash;
    if (status_.promoteFull) {
      clearPauses(status_);
      status_.stepIndex = indexOrNone(true);
    }
    if (const Canary* canary = canaryOf(snapshot_)) {
      advanceCanary(*canary, current);
    } else {
      advanceBlueGreen(*blueGreenOf(snapshot_), current);
    }
  }

  void promote() {
    clearRelease(status_);
    status_.stableHash = status_.currentHash;
    status_.stepIndex = indexOrNone(true);
  }

  void returnToStable() {
    clearPauses(status_);
    status_.promoteFull = false;
    status_.previewCheckpoint = false;
    status_.abortedAt = status_.abortedAt.value_or(wholeSeconds());
    status_.stepIndex = indexOrNone(false);
    const ReplicaSet* stable = stableSet(snapshot_);
    if (!stable) return;
    if (canaryOf(snapshot_)) {
      moveCanaryService(snapshot_.spec.servingService, snapshot_.serving, *stable);
      moveCanaryService(snapshot_.spec.candidateService, snapshot_.candidate, *stable);
    } else if (canServeAll(*stable)) {
      move(snapshot_.spec.servingService, snapshot_.serving, *stable);
    }
  }

  void move(const std::string& name, const Service& service, const ReplicaSet& to) {
    if (service.exists && service.hash != to.hash)
      result_.moves.push_back({.service = name, .hash = to.hash});
  }

  // A Service without a hash reaches every pod, so narrowing it waits for all of the ReplicaSet's.
  void moveCanaryService(const std::string& name, const Service& service, const ReplicaSet& to) {
    const Count needed = service.hash.empty() ? std::max<Count>(to.size, 1) : 1;
    if (lastingAvailable(to) >= needed || replicasOf(snapshot_) == 0) move(name, service, to);
  }

  [[nodiscard]] Time wholeSeconds() const { return std::chrono::floor<std::chrono::seconds>(snapshot_.now); }

  // `promote` removes the pause condition and leaves controllerPause, which is how a resume shows.
  bool passPause(std::string_view reason, std::optional<Duration> duration) {
    const PauseCondition* pause = findPause(snapshot_.status, reason);
    if (!pause) {
      if (status_.controllerPause) return true;
      status_.pauses.push_back({.reason = std::string(reason), .since = wholeSeconds()});
      status_.controllerPause = true;
      return false;
    }
    if (!duration) return false;
    const bool over = pause->since + *duration <= snapshot_.now;
    if (over) {
      status_.pauses.clear();
    } else {
      result_.wakeAt = pause->since + *duration;
    }
    return over;
  }

  [[nodiscard]] bool hasReachedSizes() const {
    const bool routed = routingOf(snapshot_) != nullptr;
    return std::ranges::all_of(sizings_, [&](const Sizing& sizing) {
      const ReplicaSet& set = *sizing.set;
      if (sizing.role == Role::Canary) return isWholeAt(set, sizing.target);
      if (sizing.role == Role::Stable) return set.size == sizing.target && set.pods == sizing.target;
      return routed || lastingAvailable(set) == 0;
    });
  }

  void advanceCanary(const Canary& canary, const ReplicaSet& current) {
    const ReplicaSet* stable = stableSet(snapshot_);
    if (stable) moveCanaryService(snapshot_.spec.servingService, snapshot_.serving, *stable);
    moveCanaryService(snapshot_.spec.candidateService, snapshot_.candidate, current);

    const Step* step = currentStep(status_, canary);
    if (!stable || stable == &current || (!step && lastingAvailable(current) >= replicasOf(snapshot_))) {
      promote();
    } else if (step) {
      if (!(step->pause ? passPause(kCanaryPause, step->pause->duration) : hasReachedSizes())) return;
      clearPauses(status_);
      status_.stepIndex = status_.stepIndex.value_or(0) + 1;
    }
  }

  bool passPreview(const BlueGreen& strategy, const ReplicaSet& current) {
    const bool replacesNothing = !activeSet(snapshot_) && !stableBehindNewService();
    if (status_.promoteFull || status_.previewCheckpoint || isPromoted(status_) || replacesNothing)
      return true;
    const bool ready = isWholeAt(current, strategy.previewReplicaCount.value_or(replicasOf(snapshot_)));
    if (!ready && !status_.controllerPause) return false;
    const bool timed = strategy.autoPromotionEnabled;
    if (!timed || strategy.autoPromotionDelay > Duration::zero()) {
      const auto duration = timed ? std::optional(strategy.autoPromotionDelay) : std::nullopt;
      if (!passPause(kBlueGreenPause, duration)) return false;
    }
    status_.pauses.clear();
    status_.previewCheckpoint = strategy.previewReplicaCount.has_value();
    return true;
  }

  void advanceBlueGreen(const BlueGreen& strategy, const ReplicaSet& current) {
    move(snapshot_.spec.candidateService, snapshot_.candidate, current);
    if (activeSet(snapshot_) == &current) {
      promote();
    } else if (passPreview(strategy, current) && canServeAll(current)) {
      move(snapshot_.spec.servingService, snapshot_.serving, current);
    }
  }

  const Snapshot& snapshot_;
  const std::vector<Sizing>& sizings_;
  Progress result_;
  Status& status_;
};

}  // namespace

std::string specProblem(const Snapshot& snapshot) {
  const Spec& spec = snapshot.spec;
  if (!spec.problem.empty()) return spec.problem;
  if (!spec.servingService.empty() && !snapshot.serving.exists) {
    return "Service " + spec.servingService + " does not exist";
  }
  if (!spec.candidateService.empty() && !snapshot.candidate.exists) {
    return "Service " + spec.candidateService + " does not exist";
  }
  return {};
}

bool needsArgo(const Snapshot& snapshot) {
  return !snapshot.spec.argoOnlyFields.empty() && stableSet(snapshot) &&
         snapshot.templateHash != snapshot.status.stableHash;
}

bool isReleaseOutdated(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  const bool stepsChanged = !status.stepsHash.empty() && status.stepsHash != snapshot.stepsHash;
  return snapshot.templateHash != status.currentHash || !currentSet(snapshot) || stepsChanged;
}

Progress progress(const Snapshot& snapshot, const std::vector<Sizing>& sizings) {
  return Progression(snapshot, sizings).run();
}

}  // namespace rollscale::rollout
