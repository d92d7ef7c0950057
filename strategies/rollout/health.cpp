#include "strategies/rollout/health.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

// Argo's plugin and Argo CD match on these reasons.
constexpr std::string_view kAdvancing = "ReplicaSetUpdated";
constexpr std::string_view kFinished = "NewReplicaSetAvailable";
constexpr std::string_view kTimedOut = "ProgressDeadlineExceeded";
constexpr std::string_view kAborted = "RolloutAborted";
constexpr std::string_view kPaused = "RolloutPaused";

PodCounts countPods(const Snapshot& snapshot, const Status& status) {
  const ReplicaSet* active = activeSet(snapshot);
  PodCounts counts{.autoscaled = autoscaledPods(snapshot)};
  for (const ReplicaSet& set : snapshot.replicaSets) {
    counts.all += set.pods;
    if (set.hash == status.currentHash) counts.updated = set.pods;
    if (active && &set != active) continue;
    counts.ready += set.ready;
    counts.available += set.available;
  }
  return counts;
}

// What the release is waiting for, or empty when it is complete.
std::string_view outstandingWork(const Snapshot& snapshot, const Status& status) {
  const PodCounts& counts = status.counts;
  if (counts.updated < replicasOf(snapshot)) return "more replicas need to be updated";
  if (counts.available < counts.updated) return "updated replicas are still becoming available";
  if (blueGreenOf(snapshot) && status.activeHash != status.currentHash)
    return "active service cutover pending";
  if (canaryOf(snapshot) && !routingOf(snapshot) && counts.all > counts.updated) {
    return "old replicas are pending termination";
  }
  if (!isPromoted(status)) return "waiting for all steps to complete";
  return snapshot.serving.exists && snapshot.serving.hash != status.stableHash
             ? "stable service cutover pending"
             : "";
}

const Condition* findCondition(const Status& status, std::string_view type) {
  const auto found = std::ranges::find(status.conditions, type, &Condition::type);
  return found == status.conditions.end() ? nullptr : &*found;
}

bool hasAdvanced(const Status& before, const Status& after) {
  return after.currentHash != before.currentHash || after.stepIndex != before.stepIndex ||
         after.counts.updated > before.counts.updated || after.counts.available > before.counts.available ||
         after.counts.all - after.counts.updated < before.counts.all - before.counts.updated;
}

class HealthReport {
 public:
  HealthReport(const Snapshot& snapshot, const Refusal& refusal, Progress& progress)
      : snapshot_(snapshot),
        refusal_(refusal),
        progress_(progress),
        status_(progress.status),
        now_(std::chrono::floor<std::chrono::seconds>(snapshot.now)) {}

  void write() {
    if (blueGreenOf(snapshot_)) {
      status_.activeHash = snapshot_.serving.hash;
      status_.previewHash = snapshot_.candidate.hash;
    } else {
      status_.activeHash.clear();
      status_.previewHash.clear();
    }
    status_.counts = countPods(snapshot_, status_);
    status_.conditions.clear();
    const std::string problem = specProblem(snapshot_);
    status_.invalidSpec = !problem.empty();
    if (status_.invalidSpec) add("InvalidSpec", true, "InvalidSpec", problem);

    const std::string argoOnly = fmt::format("only Argo Rollouts can run {}, so updates are held",
                                             fmt::join(snapshot_.spec.argoOnlyFields, ", "));
    if (!snapshot_.spec.argoOnlyFields.empty()) add("UpdatesHeld", true, "NeedsArgoRollouts", argoOnly);

    const std::string pause = pauseMessage(argoOnly);
    const std::string_view work = outstandingWork(snapshot_, status_);
    const Condition progressing = addProgressing(pause, work);
    const std::string failure = addReplicaFailure();
    if (status_.invalidSpec) {
      setPhase("Degraded", "InvalidSpec: " + problem);
    } else if (!progressing.holds) {
      setPhase("Degraded", progressing.reason + ": " + progressing.message +
                               (failure.empty() || refusal_.ofCreation ? "" : "; " + failure));
    } else if (!failure.empty() && (progressing.reason != kFinished || !refusal_.message.empty())) {
      // A finished release that meets a quota as it scales is short of pods, but no worse than it was.
      setPhase("Degraded", "ReplicaFailure: " + failure);
    } else if (!pause.empty()) {
      setPhase("Paused", pause);
    } else {
      setPhase(work.empty() ? "Healthy" : "Progressing", work);
    }
    addSummaries(pause);
  }

 private:
  void setPhase(std::string_view phase, std::string_view message) {
    status_.phase = phase;
    status_.message = message;
  }

  [[nodiscard]] std::string pauseMessage(const std::string& argoOnly) const {
    if (needsArgo(snapshot_)) return argoOnly;
    if (snapshot_.spec.paused) return "manually paused";
    return status_.pauses.empty() ? "" : status_.pauses.front().reason;
  }

  Condition& add(std::string_view type, bool holds, std::string_view reason, std::string_view message) {
    const Condition* before = findCondition(snapshot_.status, type);
    const bool sameState = before && before->holds == holds;
    return status_.conditions.emplace_back(Condition{
        .type = std::string(type),
        .holds = holds,
        .reason = std::string(reason),
        .message = std::string(message),
        .updated = sameState && before->reason == reason ? before->updated : now_,
        .changed = sameState ? before->changed : now_,
    });
  }

  std::string addReplicaFailure() {
    std::string failure = refusal_.message;
    for (const ReplicaSet& set : snapshot_.replicaSets) {
      if (failure.empty() && set.size > set.pods) failure = set.failure;
    }
    if (!failure.empty())
      add("ReplicaFailure", true,
          refusal_.ofCreation || refusal_.message.empty() ? "FailedCreate" : "FailedScale", failure);
    return failure;
  }

  // The condition's update time is the clock of the progress deadline, so it survives a restart.
  Condition addProgressing(const std::string& pause, std::string_view work) {
    if (refusal_.ofCreation) return add("Progressing", false, "ReplicaSetCreateError", refusal_.message);
    if (status_.abort && !isPromoted(status_))
      return add("Progressing", false, kAborted, "the update was aborted");
    if (!pause.empty()) return add("Progressing", true, kPaused, pause);
    const Condition* before = findCondition(snapshot_.status, "Progressing");
    // Scaling a finished release is not a release, and cannot time out.
    const bool finishedBefore = before && before->reason == kFinished && isPromoted(status_) &&
                                status_.currentHash == snapshot_.status.currentHash;
    if (work.empty() || finishedBefore) return add("Progressing", true, kFinished, "the release is complete");

    const bool waiting = before && (before->reason == kAdvancing || before->reason == kTimedOut) &&
                         !hasAdvanced(snapshot_.status, status_);
    const Time since = waiting ? before->updated : now_;
    const Time deadline = since + snapshot_.spec.progressDeadline;
    if (waiting && (before->reason == kTimedOut || deadline <= snapshot_.now)) {
      if (snapshot_.spec.progressDeadlineAbort && !isPromoted(status_)) status_.abort = true;
      return add("Progressing", false, kTimedOut, "no progress within progressDeadlineSeconds");
    }
    progress_.wakeAt = std::min(progress_.wakeAt.value_or(deadline), deadline);
    Condition& advancing = add("Progressing", true, kAdvancing, "the release is under way");
    advancing.updated = since;
    return advancing;
  }

  void addSummaries(const std::string& pause) {
    const Canary* canary = canaryOf(snapshot_);
    const Count replicas = replicasOf(snapshot_);
    const bool available =
        status_.counts.available >= (canary ? limitsOf(*canary, replicas).minAvailable : replicas);
    add("Available", available, "AvailableReason",
        available ? "enough pods are available" : "too few pods are available");
    add("Paused", !pause.empty(), kPaused, pause.empty() ? "not paused" : pause);
    add("Completed", isPromoted(status_), "RolloutCompleted",
        isPromoted(status_) ? "the current revision is stable" : "the current revision is not stable yet");
    add("Healthy", status_.phase == "Healthy", "RolloutHealthy", "the phase is " + status_.phase);
  }

  const Snapshot& snapshot_;
  const Refusal& refusal_;
  Progress& progress_;
  Status& status_;
  Time now_;
};

}  // namespace

Count autoscaledPods(const Snapshot& snapshot) {
  if (const ReplicaSet* active = activeSet(snapshot)) return active->pods;
  Count pods = 0;
  for (const ReplicaSet& set : snapshot.replicaSets) pods += set.pods;
  return pods;
}

void reportHealth(const Snapshot& snapshot, Progress& progress) {
  HealthReport(snapshot, {}, progress).write();
}

Status statusAfter(const Refusal& refusal, const Snapshot& snapshot) {
  Progress none{.status = snapshot.status};
  HealthReport(snapshot, refusal, none).write();
  return none.status;
}

}  // namespace rollscale::rollout
