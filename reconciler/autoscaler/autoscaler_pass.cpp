#include "reconciler/autoscaler/autoscaler_pass.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/history/chronicle.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

constexpr int kMaxRereads = 5;
constexpr int kMaxRecalls = 3;
// Up to this long, wait out the sync period with the samples in hand instead of asking again.
constexpr Duration kLongestWait = std::chrono::seconds(3);
// A change of bounds that is further off will be seen by a later pass.
constexpr Duration kNearChange = 2 * autoscaling::kSyncPeriod;

std::string holdingReason(const Report& report) {
  for (const AutoscalerCondition& condition : report.conditions) {
    if (isBoundsCondition(condition) || condition.type == "Forecasting") continue;
    const bool healthyWhenTrue = condition.type == "AbleToScale" || condition.type == "ScalingActive";
    if (condition.holds != healthyWhenTrue || condition.reason.ends_with("Stabilized"))
      return condition.reason;
  }
  return {};
}

bool isShrinking(const Reasoning& reasoning) {
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  const auto& behavior = reasoning.autoscaler->policy.behavior;
  return reasoning.problem.empty() && reasoning.ownership.mode == Ownership::Mode::Act &&
         decision.verdict == autoscaling::Verdict::Metrics &&
         std::max(decision.wanted, reasoning.bounds.minimum.replicas) < decision.current &&
         (!behavior || behavior->down.select != autoscaling::Rules::Select::Disabled);
}

class AutoscalerPass final : public Pass {
 public:
  AutoscalerPass(AutoscalerPointer autoscaler, std::shared_ptr<AutoscalerState> state,
                 AutoscalerContext& context)
      : context_(context),
        home_(context.fleet.home().cluster),
        written_(std::move(autoscaler)),
        autoscaler_(written_),
        state_(std::move(state)),
        withMetrics_(std::exchange(state_->metricsAreDue, false)) {}

  Await resume(Replies replies, std::vector<Notice>& notices) override {
    notices_ = &notices;
    switch (stage_) {
      case Stage::Starting: return gatherEvidence();
      case Stage::Gathering: return onEvidence(std::move(replies.evidence));
      case Stage::AwaitingSyncPeriod: return decide();
      case Stage::Rereading: return onReread(replies.responses[0]);
      case Stage::SavingCheckpoint: return onCheckpointSaved(replies.responses[0]);
      case Stage::Scaling: return onScaled(replies.responses);
    }
    return k8s::Done{};
  }

 private:
  enum class Stage : std::uint8_t {
    Starting,
    Gathering,
    AwaitingSyncPeriod,
    Rereading,
    SavingCheckpoint,
    Scaling
  };

  Await enter(Stage stage, Await next) {
    stage_ = stage;
    return next;
  }
  [[nodiscard]] Time now() const { return home_.clock.now(); }
  Chronicle chronicle() {
    return {state_->memory, context_.keepsRecords ? state_->checkpoint.history.news : unstoredEntries_,
            now()};
  }

  Await gatherEvidence() {
    return enter(Stage::Gathering,
                 Gather{written_, {.metrics = withMetrics_, .checkpoint = !state_->recalled}});
  }

  Await retry(std::string problem) {
    state_->metricsAreDue |= withMetrics_;
    return k8s::Retry{std::move(problem)};
  }

  Await onEvidence(Evidence evidence) {
    evidence_ = std::move(evidence);
    if (const std::optional<k8s::Response> reply = std::exchange(evidence_.checkpoint, std::nullopt)) {
      if (reply->isTransient() && ++state_->failedRecalls < kMaxRecalls)
        return retry("cannot read its checkpoint: " + reply->problem());
      Recalled recalled = recall(*autoscaler_, reply, now());
      if (!recalled.problem.empty())
        announce(k8s::Event::Type::Warning, "UnusableCheckpoint",
                 "it starts without its checkpoint, because " + recalled.problem);
      state_->memory = std::move(recalled.memory);
      state_->recalled = true;
      state_->checkpoint = std::move(recalled.checkpoint);
      chronicle().noteAbsence(state_->checkpoint.savedAt);
    }
    return decide();
  }

  Await decide() {
    // It may have been edited, held or deleted while the metrics were on their way.
    const AutoscalerPointer latest = home_.autoscalers.store.find(autoscaler_->meta.key());
    if (!latest || latest->uid != autoscaler_->uid || latest->generation != autoscaler_->generation)
      return k8s::Done{};
    autoscaler_ = latest;
    if (latest->metricsFrom && !latest->fault) {
      autoscaler_ = withBorrowedPolicy(home_, latest);
      if (evidence_.askedFor->policy.metrics != autoscaler_->policy.metrics) return retry({});
    }
    targets_ = findTargets(context_.fleet, *autoscaler_);
    if (autoscaler_->forecast == forecast::Mode::Disabled && !autoscaler_->fault)
      state_->storedForecast.forget(state_->memory);
    Observation observation = observe(context_.fleet, *autoscaler_, targets_, evidence_, &context_.claims);
    observation.dryRun = context_.dryRun;
    observation.canRemember = state_->checkpoint.failure.empty();
    AutoscalerStep step =
        stepAutoscaler(autoscaler_, std::move(observation), std::move(state_->memory), now());
    state_->memory = std::move(step.memory);
    chronicle().noteFoundSizes(step.reasoning);

    if (const auto* outdated = std::get_if<RereadScale>(&step.effect)) return reread(outdated->pool);
    if (const auto* restore = std::get_if<RestoreScale>(&step.effect)) {
      writes_ = {restore->write};
      report_.reset();
      state_->memory.chronicled.intent =
          "it put back the count that " + state_->memory.resetBy + " had reset";
      return writeScales();
    }
    auto* apply = std::get_if<ApplyDecision>(&step.effect);
    if (!apply) {
      if (!state_->checkpoint.history.news.empty()) queueCheckpoint();
      return k8s::Done{};
    }
    wakeAt_ = step.reasoning.allocation.decision.notBefore;
    if (wakeAt_ && *wakeAt_ - now() <= kLongestWait && apply->writes.empty())
      return enter(Stage::AwaitingSyncPeriod, Sleep{*wakeAt_ - now()});

    if (const std::optional<bounds::Change>& next = step.reasoning.bounds.next;
        next && next->at < now() + kNearChange)
      wakeAt_ = std::min(next->at, wakeAt_.value_or(next->at));

    // A whole fleet may be waiting for its writes, so each pass keeps only its report and where to write.
    evidence_ = {};
    for (Target& target : targets_) {
      target.selector = {};
      target.revisions = std::vector<autoscaling::Revision>();
    }
    report_ = reportOf(step.reasoning);
    const k8s::Symbol heldBy = state_->lastDecision ? state_->lastDecision->heldBy : k8s::Symbol();
    state_->lastDecision.emplace(figuresOf(step.reasoning, *report_)).heldBy = heldBy;
    isShrinking_ = isShrinking(step.reasoning);
    writes_ = std::move(apply->writes);
    chronicle().noteDecision(step.reasoning, *report_);
    state_->memory.chronicled.intent = writes_.empty() ? std::string() : report_->summary;
    if (context_.dryRun && step.reasoning.ownership.mode == Ownership::Mode::Act) logIntention(*report_);
    if (writes_.empty()) return conclude(*report_);
    return context_.keepsRecords && mustPrecede(writes_, state_->memory, state_->checkpoint)
               ? saveCheckpointFirst()
               : writeScales();
  }

  Await reread(std::size_t pool) {
    if (++rereads_ > kMaxRereads) return retry({});
    rereadPool_ = pool;
    return enter(Stage::Rereading, Send{{{&targets_[pool].site->cluster, rereadRequest(targets_[pool])}}});
  }

  Await onReread(const k8s::Response& reply) {
    if (std::string problem = absorbReread(targets_[rereadPool_], reply); !problem.empty())
      return retry(std::move(problem));
    // The scale is what the server says, even if a write that may have landed did not.
    state_->memory.workloads[rereadPool_].leastVersion = 0;
    return evidence_.problems.empty() ? gatherEvidence() : decide();
  }

  Await saveCheckpointFirst() {
    return enter(Stage::SavingCheckpoint,
                 Send{{{&home_, saveRequest(*autoscaler_, state_->memory, Urgency::BeforeWrites,
                                            state_->checkpoint, now())}}});
  }

  // The scale is written even if this fails. The next leader then finds a count that it cannot account for.
  // But it would take a 0 for a person's, and never wake it.
  Await onCheckpointSaved(const k8s::Response& reply) {
    if (recordSave(reply, state_->checkpoint) && !std::exchange(savedTwice_, true))
      return saveCheckpointFirst();
    return reply.ok() || report_->desired > 0 ? writeScales() : withholdSleep(reply);
  }

  Await withholdSleep(const k8s::Response& reply) {
    for (const ScaleWrite& write : writes_) withdraw(write, state_->memory);
    return retry("cannot store that it sleeps: " + reply.problem());
  }

  Await writeScales() {
    Send send;
    for (const ScaleWrite& write : writes_)
      send.calls.push_back(
          {&targets_[write.pool].site->cluster, scaleRequest(targets_[write.pool], write.to)});
    return enter(Stage::Scaling, std::move(send));
  }

  Await onScaled(const std::vector<k8s::Response>& replies) {
    std::string scaled;
    std::string failure;
    std::vector<ScaleWrite> landed;
    std::optional<std::size_t> conflicted;
    for (std::size_t index = 0; index < writes_.size(); ++index) {
      const ScaleWrite& write = writes_[index];
      absorbScale(targets_[write.pool], replies[index]);
      recordReply(*autoscaler_, write, replies[index], state_->memory, now());
      if (replies[index].ok()) {
        landed.push_back(write);
        scaled += fmt::format("{}{} from {} to {}", scaled.empty() ? "" : ", ", subjectOf(write.pool),
                              write.from, write.to);
      } else if (replies[index].conflict()) {
        conflicted = write.pool;
      } else {
        failure = replies[index].problem();
      }
    }
    chronicle().noteWrites(*autoscaler_, landed);
    if (!report_) return conflicted ? reread(*conflicted) : concludeRestore(std::move(failure));
    if (!scaled.empty()) {
      announce(k8s::Event::Type::Normal, "SuccessfulRescale", "scaled " + scaled + ": " + report_->summary);
      report_->conditions[0] = {
          .type = "AbleToScale", .holds = true, .reason = "SucceededRescale", .message = "scaled " + scaled};
    }
    if (!state_->memory.calculation.asleep)
      std::erase_if(report_->conditions,
                    [](const AutoscalerCondition& each) { return each.type == "Asleep"; });
    if (conflicted) return reread(*conflicted);
    if (!failure.empty())
      report_->conditions[0] = {.type = "AbleToScale", .reason = "FailedUpdateScale", .message = failure};
    return conclude(*report_);
  }

  [[nodiscard]] std::string subjectOf(std::size_t pool) const {
    return autoscaler_->hasPools() ? "pool " + autoscaler_->pools[pool].name
                                   : autoscaler_->target.kind + " " + autoscaler_->target.name;
  }

  Await concludeRestore(std::string failure) {
    if (!failure.empty()) return retry(std::move(failure));
    announce(k8s::Event::Type::Warning, "RestoredReplicas",
             fmt::format("{} reset spec.replicas to {}; restored {}", state_->memory.resetBy, writes_[0].from,
                         writes_[0].to));
    queueCheckpoint();
    return k8s::Done{};
  }

  Await conclude(Report& report) {
    // A write may have been confirmed only later, or its status lost.
    const std::optional<Time> landed = state_->memory.calculation.landedAt;
    if (landed && std::chrono::floor<std::chrono::seconds>(*landed) > autoscaler_->status.lastScaleTime)
      report.scaledAt = landed;
    if (state_->storedForecast.isDue(*autoscaler_, context_.keepsRecords, now()))
      context_.syncForecastSoon(autoscaler_->meta.key());
    if (context_.onReport) context_.onReport(report);
    state_->lastDecision->heldBy = k8s::Symbol(holdingReason(report));
    if (const std::string& failure = state_->checkpoint.failure; !failure.empty()) {
      report.conditions.push_back(
          {.type = "CheckpointFailed",
           .holds = true,
           .reason = "FailedSaveCheckpoint",
           .message = "a restart would forget the windows and a canary's trial: " + failure});
    }
    if (const std::string& failure = state_->storedForecast.failure();
        !failure.empty() && state_->checkpoint.failure.empty()) {
      report.conditions.push_back(
          {.type = "CheckpointFailed", .holds = true, .reason = "FailedSaveForecast", .message = failure});
    }
    announceBounds(report);
    chronicle().noteTrouble(report);
    const auto trouble = std::ranges::find_if(report.conditions, isTrouble);
    if (trouble != report.conditions.end() && isNews(trouble->reason))
      announce(k8s::Event::Type::Warning, trouble->reason, trouble->message);
    if (trouble == report.conditions.end() && report.current == report.desired) state_->lastNotice = 0;
    if (context_.keepsRecords) {
      if (report.current || !state_->checkpoint.history.news.empty()) queueCheckpoint();
      publishStatus(report);
    }
    state_->metricsAreDue |= wakeAt_.has_value();
    return k8s::Done{wakeAt_};
  }

  void announceBounds(const Report& report) {
    if (!report.bounds) return;
    const BoundsStatus before = std::exchange(state_->announcedBounds, report.bounds)
                                    .value_or(autoscaler_->status.bounds.value_or(BoundsStatus()));
    if (!isOverrideNews(before, *report.bounds)) return;
    std::string message = "the bounds are " + describe(*report.bounds);
    for (const AutoscalerCondition& condition : report.conditions) {
      if (isBoundsCondition(condition) && condition.type != "Scheduled") message += "; " + condition.message;
    }
    announce(k8s::Event::Type::Normal, "BoundsChanged", std::move(message));
  }

  void queueCheckpoint() {
    if (isWorthSaving(*autoscaler_, state_->memory, state_->checkpoint, isShrinking_, now()))
      context_.saveSoon(autoscaler_->meta.key());
  }

  void publishStatus(const Report& report) {
    const Duration uptime = home_.clock.uptime();
    if (state_->statusInFlight || !isWorthWriting(*autoscaler_, report, uptime - state_->statusWrittenAt))
      return;
    state_->statusInFlight = true;
    state_->statusWrittenAt = uptime;
    const k8s::Key key = autoscaler_->meta.key();
    const boost::json::object patch{{"status", encodeAutoscalerStatus(*autoscaler_, report, now())}};
    notices_->emplace_back(Publish{{.method = k8s::Method::Patch,
                                    .path = names::autoscalers().object(key, "status"),
                                    .body = boost::json::serialize(patch)},
                                   [&home = home_, state = state_, key](const k8s::Response& reply) {
                                     state->statusInFlight = false;
                                     if (!home.autoscalers.absorb(reply) && !reply.notFound())
                                       k8s::logWarning("Autoscaler {}: cannot write status: {}", key.text(),
                                                       reply.problem());
                                   }});
  }

  void logIntention(const Report& report) {
    if (!report.current || report.current == report.desired) return;
    const std::string intention = fmt::format("would scale from {} to {}", *report.current, report.desired);
    if (isNews(intention))
      notices_->emplace_back(Log{fmt::format("dry run: Autoscaler {}: {}: {}", autoscaler_->meta.key().text(),
                                             intention, report.summary)});
  }

  bool isNews(const std::string& notice) {
    const std::size_t hash = std::hash<std::string>()(notice);
    return std::exchange(state_->lastNotice, hash) != hash;
  }

  void announce(k8s::Event::Type type, std::string reason, std::string message) {
    notices_->emplace_back(k8s::Event{.apiVersion = names::autoscalers().apiVersion,
                                      .kind = "Autoscaler",
                                      .object = autoscaler_->meta.key(),
                                      .uid = autoscaler_->uid,
                                      .type = type,
                                      .reason = std::move(reason),
                                      .message = std::move(message)});
  }

  AutoscalerContext& context_;
  Cluster& home_;
  AutoscalerPointer written_;     // as it was when the pass began
  AutoscalerPointer autoscaler_;  // as it was judged, with any policy that it borrows
  std::shared_ptr<AutoscalerState> state_;
  bool withMetrics_;
  Stage stage_ = Stage::Starting;
  std::vector<Notice>* notices_ = nullptr;
  Evidence evidence_;
  std::vector<Target> targets_;
  std::vector<ScaleWrite> writes_;
  std::vector<HistoryEntry> unstoredEntries_;
  std::optional<Report> report_;  // absent while a reset count is being put back
  std::optional<Time> wakeAt_;
  std::size_t rereadPool_ = 0;
  int rereads_ = 0;
  bool isShrinking_ = false;
  bool savedTwice_ = false;
};

}  // namespace

std::unique_ptr<Pass> passOver(AutoscalerPointer autoscaler, std::shared_ptr<AutoscalerState> state,
                               AutoscalerContext& context) {
  return std::make_unique<AutoscalerPass>(std::move(autoscaler), std::move(state), context);
}

}  // namespace rollscale
