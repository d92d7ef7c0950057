#include "reconciler/autoscaler/autoscaler_reconciler.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "reconciler/names.h"
#include "reconciler/rollout/rollout_writes.h"

namespace rollscale {
namespace {

constexpr int kMaxConflicts = 5;
// How long to wait for caches before deciding without whatever is still loading.
constexpr Duration kLoadingPatience = std::chrono::seconds(12);
// Up to this long, wait out the sync period with the samples in hand instead of asking again.
constexpr Duration kLongestWait = std::chrono::seconds(3);

constexpr Duration kStatusCheck = std::chrono::minutes(1);

std::string holdingReason(const Report& report) {
  for (const AutoscalerCondition& condition : report.conditions) {
    const bool healthyWhenTrue = condition.type == "AbleToScale" || condition.type == "ScalingActive";
    if (condition.holds != healthyWhenTrue || condition.reason.ends_with("Stabilized"))
      return condition.reason;
  }
  return {};
}

}  // namespace

// One pass over one Autoscaler: gather, decide, write each pool's scale, report.
class AutoscalerReconciler::Pass : public std::enable_shared_from_this<Pass> {
 public:
  Pass(AutoscalerReconciler& owner, AutoscalerPointer autoscaler, State& state, k8s::WorkQueue::Finish finish)
      : owner_(owner),
        clock_(owner.cluster_.clock),
        autoscaler_(std::move(autoscaler)),
        state_(state),
        finish_(std::move(finish)) {}

  void start() {
    withMetrics_ = std::exchange(state_.due, false);
    gather();
  }

 private:
  void gather() {
    const OnEvidence proceed = [self = shared_from_this()](Evidence evidence) {
      self->evidence_ = std::move(evidence);
      self->decide();
    };
    if (autoscaler_->fault) {
      decide();
    } else if (withMetrics_) {
      gatherAll(owner_.fleet_, autoscaler_, proceed);
    } else {
      gatherScales(owner_.fleet_, autoscaler_, {}, proceed);
    }
  }

  [[nodiscard]] k8s::Key key() const { return autoscaler_->meta.key(); }
  [[nodiscard]] const autoscaling::Policy& policy() const { return autoscaler_->policy; }

  void decide() {
    // It may have been edited, held or deleted while the metrics were on their way.
    const AutoscalerPointer latest = owner_.cluster_.autoscalers.store.find(key());
    if (!latest || latest->uid != autoscaler_->uid || latest->generation != autoscaler_->generation) {
      finish_(k8s::Done{});
      return;
    }
    autoscaler_ = latest;
    if (!withMetrics_) {
      if (autoscaler_->fault || !restore(findTargets(owner_.fleet_, *autoscaler_))) finish_(k8s::Done{});
      return;
    }
    memory_ = state_.memory;
    Assessment assessment = assess(owner_.fleet_, autoscaler_, evidence_, memory_, &owner_.claims_);
    if (assessment.problem.empty() && restore(assessment.targets)) return;
    const std::optional<Time> notBefore = assessment.allocation.decision.notBefore;
    if (notBefore && *notBefore - clock_.now() <= kLongestWait) {
      state_.wait = clock_.after(*notBefore - clock_.now(), [self = shared_from_this()] {
        self->state_.wait.reset();
        self->decide();
      });
      return;
    }
    wakeAt_ = notBefore;
    report_ = reportOf(assessment);
    if (state_.resets.isContested(clock_.now())) {
      report_.conditions.push_back(
          {.type = "Contested",
           .holds = true,
           .reason = "ReplicasOverwritten",
           .message = *state_.resetBy + " keeps resetting spec.replicas; make it ignore that field"});
    }
    if (owner_.onReport_) owner_.onReport_(assessment, report_);
    carryOut(std::move(assessment));
  }

  // Puts back a count that a GitOps sync has reset. Returns false if there is nothing to put back.
  bool restore(const std::vector<Target>& targets) {
    const Target& target = targets[0];
    if (autoscaler_->hasPools() || !target.isReadable() || target.scaleIsStale) return false;
    if (owner_.options_.dryRun || findRestraint(owner_.fleet_, *autoscaler_, targets)) {
      state_.resets = {};
      return false;
    }
    // A scale that we have written, but that the cache does not show yet, is not a reset.
    if (target.version < state_.writtenVersion) {
      rereadAndDecide(target);
      return true;
    }
    if (target.replicas && target.replicasManager == names::kFieldManager)
      state_.resets.settleOn(*target.replicas);
    const std::optional<Count> needed = state_.resets.observe(policy(), target.replicas, clock_.now());
    if (!target.replicasManager.empty() && target.replicasManager != names::kFieldManager)
      state_.resetBy = k8s::Symbol(target.replicasManager);
    if (state_.resetBy->empty()) state_.resetBy = k8s::Symbol("another writer");
    if (!needed) return false;
    writeScale(target, *needed, [this, target, needed](const k8s::Response& response) {
      if (response.conflict()) {
        rereadAndDecide(target);
        return;
      }
      if (response.ok()) {
        state_.resets.restored(clock_.now());
        record(k8s::Event::Type::Warning, "RestoredReplicas",
               fmt::format("{} reset spec.replicas to {}; restored {}", *state_.resetBy,
                           target.replicas.value_or(1), *needed));
      }
      finish_(response.ok() ? k8s::Outcome(k8s::Done{}) : k8s::Retry{response.problem()});
    });
    return true;
  }

  void carryOut(Assessment assessment) {
    if (!assessment.problem.empty()) {
      conclude();
      return;
    }
    assessment_ = std::move(assessment);
    // A whole fleet may be waiting for its writes, so each pass keeps only its counts.
    evidence_ = {};
    assessment_.allocation.decision.proposals = std::vector<autoscaling::Proposal>();
    for (pools::Member& member : assessment_.members)
      member.workload = {.replicas = member.workload.replicas};
    const bool writes = !assessment_.restraint && !owner_.options_.dryRun;
    for (std::size_t pool = 0; writes && pool < assessment_.targets.size(); ++pool) {
      const Count size = assessment_.allocation.steps[pool].replicas;
      if (size == assessment_.members[pool].workload.replicas) continue;
      ++outstanding_;
      writeScale(assessment_.targets[pool], size,
                 [this, pool](const k8s::Response& response) { onScaled(pool, response); });
    }
    if (outstanding_ > 0) return;
    if (writes) {
      commit();
    } else {
      observeOnly();
    }
    conclude();
  }

  // Another autoscaler's changes count against our rate policies, so that a takeover is seamless.
  void observeOnly() {
    const autoscaling::Decision& decision = assessment_.allocation.decision;
    if (state_.standing)
      recordScale(policy(), state_.standing->current, decision.current, memory_.history, clock_.now());
    state_.memory = std::move(memory_);
    const std::string intention =
        fmt::format("would scale from {} to {}", decision.current, decision.desired);
    if (owner_.options_.dryRun && !assessment_.restraint && decision.desired != decision.current &&
        isNews(intention)) {
      k8s::logInfo("dry run: Autoscaler {}: {}: {}", key().text(), intention, report_.summary);
    }
  }

  void commit() {
    recordWritten(policy(), assessment_.members, assessment_.allocation, memory_, clock_.now());
    state_.memory = std::move(memory_);
    state_.resets.settleOn(assessment_.allocation.steps[0].replicas);
  }

  void writeScale(const Target& target, Count replicas, std::function<void(const k8s::Response&)> done) {
    k8s::Request request = guardedPatch(target.resource.object(target.key(), "scale"), target.version,
                                        {{"spec", {{"replicas", replicas}}}});
    request.timeout = std::chrono::seconds(10);
    target.site->cluster.api.send(
        std::move(request),
        [self = shared_from_this(), scalables = target.scalables, version = target.version,
         done = std::move(done)](const k8s::Response& response) {
          if (scalables) absorbScale(*scalables, response);
          if (response.ok() || response.mayHaveLanded()) self->state_.writtenVersion = version + 1;
          done(response);
        });
  }

  void onScaled(std::size_t pool, const k8s::Response& response) {
    const Target& target = assessment_.targets[pool];
    if (response.ok()) {
      const std::string subject = autoscaler_->hasPools() ? "pool " + autoscaler_->pools[pool].name
                                                          : target.name.kind + " " + target.name.name;
      scaled_ += fmt::format("{}{} from {} to {}", scaled_.empty() ? "" : ", ", subject,
                             assessment_.members[pool].workload.replicas,
                             assessment_.allocation.steps[pool].replicas);
    } else if (response.conflict()) {
      conflicted_ = pool;
    } else {
      failure_ = response.problem();
      // With no answer the write may have landed, so the next must still keep its distance.
      if (response.mayHaveLanded()) state_.memory.history.lastWrite = clock_.now();
    }
    if (--outstanding_ > 0) return;
    if (!scaled_.empty()) {
      commit();
      report_.scaledAt = clock_.now();
      report_.conditions[0] = {
          .type = "AbleToScale", .holds = true, .reason = "SucceededRescale", .message = "scaled " + scaled_};
      record(k8s::Event::Type::Normal, "SuccessfulRescale",
             "scaled " + std::exchange(scaled_, {}) + ": " + report_.summary);
    }
    if (const auto again = std::exchange(conflicted_, std::nullopt)) {
      rereadAndDecide(assessment_.targets[*again]);
      return;
    }
    if (!failure_.empty())
      report_.conditions[0] = {.type = "AbleToScale", .reason = "FailedUpdateScale", .message = failure_};
    conclude();
  }

  void rereadAndDecide(const Target& target) {
    reread(target, [self = shared_from_this()](const std::string& problem) {
      if (problem.empty() && ++self->conflicts_ <= kMaxConflicts) {
        self->state_.writtenVersion = 0;
        self->gather();
        return;
      }
      self->state_.due |= self->withMetrics_;
      self->finish_(k8s::Retry{problem});
    });
  }

  void conclude() {
    state_.standing = {.current = report_.current.value_or(0),
                       .desired = report_.desired,
                       .otherAnswer = report_.otherAnswer,
                       .heldBy = k8s::Symbol(holdingReason(report_))};
    const auto trouble = std::ranges::find_if(report_.conditions, isTrouble);
    if (trouble != report_.conditions.end() && isNews(trouble->reason))
      record(k8s::Event::Type::Warning, trouble->reason, trouble->message);
    if (trouble == report_.conditions.end() && report_.current == report_.desired) state_.lastNotice = 0;
    if (!owner_.options_.dryRun) publishStatus();
    state_.due |= wakeAt_.has_value();
    finish_(k8s::Done{wakeAt_});
  }

  void publishStatus() {
    // Most passes say what the last one said, and encoding that again would be a fifth of the work.
    const std::size_t gist = gistOf(report_);
    const bool repeats = std::exchange(state_.lastGist, gist) == gist;
    if (repeats && state_.statusVersion == autoscaler_->meta.version &&
        clock_.uptime() < state_.statusCheckedAt + kStatusCheck)
      return;
    state_.statusVersion = autoscaler_->meta.version;
    state_.statusCheckedAt = clock_.uptime();
    const boost::json::value patch{{"status", encodeAutoscalerStatus(*autoscaler_, report_, clock_.now())}};
    const StoredStatus fresh = decodeStoredStatus(k8s::Field(patch)["status"]);
    if (state_.statusInFlight) state_.lastGist = 0;
    if (state_.statusInFlight ||
        !isWorthWriting(autoscaler_->status, fresh, clock_.uptime() - state_.statusWrittenAt))
      return;
    state_.statusInFlight = true;
    state_.lastGist = 0;
    state_.statusWrittenAt = clock_.uptime();
    owner_.cluster_.api.send({.method = k8s::Method::Patch,
                              .path = names::autoscalers().object(key(), "status"),
                              .body = boost::json::serialize(patch),
                              .lane = std::string(k8s::kBackgroundLane)},
                             [&owner = owner_, key = key()](const k8s::Response& response) {
                               if (const auto state = owner.states_.find(key); state != owner.states_.end())
                                 state->second.statusInFlight = false;
                               if (!owner.cluster_.autoscalers.absorb(response) && !response.notFound()) {
                                 k8s::logWarning("Autoscaler {}: cannot write status: {}", key.text(),
                                                 response.problem());
                               }
                             });
  }

  bool isNews(const std::string& notice) {
    const std::size_t hash = std::hash<std::string>()(notice);
    return std::exchange(state_.lastNotice, hash) != hash;
  }

  void record(k8s::Event::Type type, const std::string& reason, const std::string& message) {
    k8s::logInfo("Autoscaler {}: {}", key().text(), message);
    if (owner_.options_.dryRun) return;
    owner_.events_.record({.apiVersion = names::autoscalers().apiVersion,
                           .kind = "Autoscaler",
                           .object = key(),
                           .uid = autoscaler_->uid,
                           .type = type,
                           .reason = reason,
                           .message = message});
  }

  AutoscalerReconciler& owner_;
  k8s::Clock& clock_;
  AutoscalerPointer autoscaler_;
  State& state_;  // erased only by a pass over the same key
  k8s::WorkQueue::Finish finish_;
  bool withMetrics_ = false;
  Evidence evidence_;
  pools::Memory memory_;   // becomes the state's once the decision stands
  Assessment assessment_;  // only its counts
  Report report_;
  std::size_t outstanding_ = 0;
  std::string scaled_;
  std::string failure_;
  std::optional<std::size_t> conflicted_;
  int conflicts_ = 0;
  std::optional<Time> wakeAt_;
};

AutoscalerReconciler::AutoscalerReconciler(Fleet& fleet, k8s::EventRecorder& events, const Options& options)
    : fleet_(fleet),
      cluster_(fleet.home().cluster),
      events_(events),
      options_(options),
      // All passes must start together for their queries to be batched. The dispatcher bounds the requests.
      queue_(cluster_.clock, "Autoscaler", std::numeric_limits<std::size_t>::max(),
             [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) { begin(key, std::move(finish)); }),
      pacer_(cluster_, fleet.home().metrics, options.followsScrapes, [this] { reconcileAll(); }) {
  cluster_.autoscalers.store.observe(
      [this](const auto* before, const auto* after) { onAutoscaler(before, after); });
  fleet.listen({.onLearned =
                    [this] {
                      for (const auto& [key, state] : states_) {
                        if (state.loadingSince) queue_.add(key);
                      }
                    },
                .onWorkload =
                    [this](const WorkloadName& name, bool specChanged) {
                      for (const AutoscalerRecord* autoscaler : cluster_.autoscalersByTarget.at(name)) {
                        if (specChanged) queue_.add(autoscaler->meta.key());
                      }
                    }});
  cluster_.watchAutoscalers();
}

void AutoscalerReconciler::reconcileAll() {
  for (const auto& autoscaler : cluster_.autoscalers.store.all()) runSoon(autoscaler->meta.key());
}

void AutoscalerReconciler::forEachStanding(
    const std::function<void(const k8s::Key&, const Standing&)>& visit) const {
  for (const auto& [key, state] : states_) {
    if (state.standing) visit(key, *state.standing);
  }
}

void AutoscalerReconciler::onAutoscaler(const AutoscalerRecord* before, const AutoscalerRecord* after) {
  if (!after) claims_.release(claimantOf(*before));
  if (!before || !after || before->uid != after->uid || before->generation != after->generation ||
      before->simulatedCpu != after->simulatedCpu) {
    runSoon((after ? after : before)->meta.key());
  }
}

void AutoscalerReconciler::runSoon(const k8s::Key& key) {
  if (const auto state = states_.find(key); state != states_.end()) state->second.due = true;
  queue_.add(key);
}

void AutoscalerReconciler::begin(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const AutoscalerPointer autoscaler = cluster_.autoscalers.store.find(key);
  const bool ours = autoscaler && options_.selector.matches(*autoscaler->labels);
  if (!ours || !options_.leading()) {
    // A standby keeps its caches warm, but what it remembered would be out of date by the time it leads.
    if (ours && !autoscaler->fault) isLoading(fleet_, *autoscaler);
    states_.erase(key);
    finish(k8s::Done{});
    return;
  }
  const Duration now = cluster_.clock.uptime();
  State& state = states_[key];
  if (state.uid != autoscaler->uid || !state.known) {
    state = {.uid = autoscaler->uid, .loadingSince = now, .statusWrittenAt = now, .known = true};
    // A restart must not bring the next write forward. The stored time is rounded down.
    if (const auto last = autoscaler->status.lastScaleTime)
      state.memory.history.lastWrite = std::min(*last + std::chrono::seconds(1), cluster_.clock.now());
    if (autoscaler->hasPools() && autoscaler->status.desiredReplicas > 0)
      state.memory.total = autoscaler->status.desiredReplicas;
  }
  if (std::exchange(state.generation, autoscaler->generation) != autoscaler->generation) {
    state.memory.pools.clear();
    state.resets = {};
    state.writtenVersion = 0;
    state.loadingSince = now;
  }
  if (state.loadingSince && !autoscaler->fault) {
    const Duration patience = *state.loadingSince + kLoadingPatience - now;
    if (patience > Duration::zero() && isLoading(fleet_, *autoscaler)) {
      finish(k8s::Done{cluster_.clock.now() + patience});
      return;
    }
    // A large cluster takes longer than that to list, which is no fault to report. A list that fails is one.
    if (std::ranges::all_of(findTargets(fleet_, *autoscaler), &Target::loading)) {
      finish(k8s::Done{});
      return;
    }
  }
  state.loadingSince.reset();
  std::make_shared<Pass>(*this, autoscaler, state, std::move(finish))->start();
}

}  // namespace rollscale
