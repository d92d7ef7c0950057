#include "reconciler/rollout/rollout_pass.h"

#include <set>

#include "reconciler/names.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/health.h"

namespace rollscale {
namespace {

k8s::ParsedJson parseReply(const k8s::Response& response) {
  if (!response.ok()) throw k8s::InputError(response.problem());
  return k8s::ParsedJson(response.body);
}

// By validation, admission or a quota. Trying again will not help until someone changes something.
bool isRefusal(const k8s::Response& response) {
  return response.status == 400 || response.status == 403 || response.status == 422;
}

class RolloutPass final : public Pass {
 public:
  RolloutPass(std::shared_ptr<const RolloutRecord> record, RolloutState& state, const RolloutContext& context)
      : context_(context),
        cluster_(context.cluster),
        state_(state),
        key_(record->meta.key()),
        view_{.record = std::move(record)} {}

  Await resume(Replies replies, std::vector<Notice>& notices) override {
    notices_ = &notices;
    switch (stage_) {
      case Stage::Starting: return planFromCache();
      case Stage::ReadingDependents: return onDependents(replies.responses);
      case Stage::ReadingRollout: return onRollout(replies.responses[0]);
      case Stage::ReadingTemplate: return onTemplate(replies.responses[0]);
      case Stage::Writing: return onWritten(replies.responses[0]);
    }
    return k8s::Done{};
  }

 private:
  enum class Stage : std::uint8_t { Starting, ReadingDependents, ReadingRollout, ReadingTemplate, Writing };

  Await send(Stage stage, std::vector<k8s::Request> requests) {
    stage_ = stage;
    Send all;
    for (k8s::Request& request : requests) {
      // With no other controller, a new count makes no pod until this pass is done.
      request.goesFirst = step_.mode == rollout::Mode::Standalone;
      all.calls.push_back({&cluster_, std::move(request)});
    }
    return all;
  }

  void plan(const std::shared_ptr<const RolloutRecord>& record, ReplicaSetRecords sets,
            const std::optional<TemplateSource>& source = {}) {
    view_ = viewRollout(cluster_, record, std::move(sets));
    step_ = stepRollout(view_, context_.options, state_.ledger, source);
    if (step_.yields && isNews(step_.stoppedBecause))
      announce(k8s::Event::Type::Warning, "Yielded", step_.stoppedBecause);
    if (step_.hold.isUnclear() && isNews(step_.stoppedBecause))
      announce(k8s::Event::Type::Warning, "InvalidHold", step_.stoppedBecause);
    if (step_.mode != context_.options.mode && step_.stoppedBecause.empty() &&
        !std::exchange(state_.yielded, true)) {
      notices_->emplace_back(
          Log{fmt::format("Rollout {}: {} manages it, so rollscale makes only a sidecar's writes",
                          key_.text(), *record->otherController)});
    }
  }

  Await planFromCache() {
    plan(view_.record, replicaSetsOf(cluster_, *view_.record));
    if (context_.options.dryRun) {
      std::string intentions;
      for (const Write& write : std::exchange(step_.writes, {}))
        intentions += (intentions.empty() ? "would " : "; would ") + write.description;
      if (isNews(intentions))
        notices_->emplace_back(Log{fmt::format("dry run: Rollout {}: {}", key_.text(), intentions)});
    }
    // A write to the Rollout alone is guarded by the Rollout's own version.
    if (step_.writes.empty() || step_.writes[0].changesTheRollout()) return writeNext();
    return restsOnDependents() ? readDependents() : readRollout();
  }

  // Taking pods or traffic from one ReplicaSet trusts what we know of the others, so that must be fresh.
  // So must the room that is left for surge, if we may have used some without knowing.
  [[nodiscard]] bool restsOnDependents() const {
    if (state_.cacheInDoubt) return true;
    const auto inUse =
        std::ranges::count_if(view_.snapshot.replicaSets, [](const auto& set) { return set.size > 0; });
    return std::ranges::any_of(step_.writes, [&](const Write& write) {
      return write.risky &&
             (inUse > 1 || write.kind != Write::Kind::Resize || write.size < replicasOf(view_.snapshot));
    });
  }

  [[nodiscard]] std::vector<std::string> serviceNames() const {
    std::vector names{view_.snapshot.spec.servingService, view_.snapshot.spec.candidateService};
    std::erase(names, "");
    return names;
  }

  Await readDependents() {
    k8s::Selector selector = view_.selector.problem().empty() ? view_.selector : k8s::Selector();
    selector.add({.key = std::string(names::kHashLabel), .test = k8s::Requirement::Operator::Exists});
    std::vector<k8s::Request> requests{{.path = k8s::withQuery(names::replicaSets().collection(key_.ns),
                                                               {{"labelSelector", selector.text()}})}};
    for (const std::string& name : serviceNames())
      requests.push_back({.path = names::services().object({.ns = key_.ns, .name = name})});
    return send(Stage::ReadingDependents, std::move(requests));
  }

  Await onDependents(const std::vector<k8s::Response>& replies) {
    const k8s::ParsedJson list = parseReply(replies[0]);
    state_.cacheInDoubt = false;
    listed_.emplace();
    for (const k8s::Field& item : list["items"].items()) {
      if (cluster_.replicaSets.absorb(item)) listed_->insert(item["metadata"]["name"].text());
    }
    const std::vector<std::string> services = serviceNames();
    for (std::size_t index = 0; index < services.size(); ++index) {
      if (const k8s::Response& reply = replies[index + 1]; !reply.notFound()) {
        cluster_.services.absorb(parseReply(reply).root());
      } else if (cluster_.services.store.find(key_.ns, services[index])) {
        return k8s::Retry{};
      }
    }
    return readRollout();
  }

  // ReplicaSets first, then the Rollout: whoever acts on a later count then makes our write conflict.
  Await readRollout() {
    sets_ = replicaSetsOf(cluster_, *view_.record);
    if (listed_) std::erase_if(sets_, [&](const auto& set) { return !listed_->contains(set->meta.name); });
    return send(Stage::ReadingRollout, {{.path = names::rollouts().object(key_)}});
  }

  Await onRollout(const k8s::Response& reply) {
    if (reply.notFound()) return k8s::Done{};
    k8s::ParsedJson parsed = parseReply(reply);
    const k8s::Field fresh = parsed.root();
    const auto record = std::make_shared<const RolloutRecord>(decodeRollout(fresh));
    if (record->uid != view_.record->uid) return k8s::Retry{};
    const std::optional<WorkloadRef>& reference = record->workloadRef;
    plan(record, sets_,
         reference ? std::nullopt : std::optional(TemplateSource{.rollout = fresh, .holder = fresh}));
    if (!listed_ && restsOnDependents()) return readDependents();
    if (!reference ||
        std::ranges::find(step_.writes, Write::Kind::Create, &Write::kind) == step_.writes.end())
      return writeNext();
    rollout_ = std::move(parsed);
    return send(
        Stage::ReadingTemplate,
        {{.path = templateResource(reference->kind).object({.ns = key_.ns, .name = reference->name})}});
  }

  Await onTemplate(const k8s::Response& reply) {
    const k8s::ParsedJson holder = parseReply(reply);
    if (rollout_)
      plan(view_.record, sets_, TemplateSource{.rollout = rollout_->root(), .holder = holder.root()});
    const bool asCached =
        view_.referent && digestTemplate(podTemplateOf(holder.root())) == view_.referent->templateDigest;
    return asCached ? writeNext() : k8s::Retry{};
  }

  Await writeNext() {
    if (next_ == step_.writes.size()) return conclude(k8s::Done{step_.plan.wakeAt});
    const Write& write = step_.writes[next_];
    if (write.kind == Write::Kind::Status) {
      publishStatus(write);
      return conclude(k8s::Done{step_.plan.wakeAt});
    }
    if (write.kind == Write::Kind::Resize) state_.ledger.intend(view_, write.name, write.size);
    return send(Stage::Writing, {write.request});
  }

  Await onWritten(const k8s::Response& reply) {
    const Write& write = step_.writes[next_++];
    if (!reply.ok()) return onFailure(write, reply);
    switch (write.kind) {
      case Write::Kind::Resize:
        noteResize(write);
        cluster_.replicaSets.absorb(reply);
        break;
      case Write::Kind::Create:
        announce(k8s::Event::Type::Normal, "NewRevision", write.description);
        cluster_.replicaSets.absorb(reply);
        break;
      case Write::Kind::Annotate: cluster_.replicaSets.absorb(reply); break;
      case Write::Kind::MoveService:
        announce(k8s::Event::Type::Normal, "MovedService", write.description);
        cluster_.services.absorb(reply);
        break;
      case Write::Kind::Rollout: cluster_.rollouts.absorb(reply); break;
      case Write::Kind::Delete:
      case Write::Kind::Status: break;
    }
    return writeNext();
  }

  Await onFailure(const Write& write, const k8s::Response& reply) {
    state_.cacheInDoubt |= reply.mayHaveLanded();
    if (reply.conflict() || reply.notFound()) return conclude(k8s::Retry{});
    const std::string attempt = fmt::format("{}: HTTP {}", write.description, reply.status);
    if (const Duration now = cluster_.clock.uptime();
        state_.failure.write != attempt || now >= state_.failure.until)
      state_.failure = {.write = attempt, .cause = reply.problem(), .until = now + std::chrono::minutes(1)};
    const std::string problem = "cannot " + write.description + ": " + state_.failure.cause;
    if (reply.status != 0 && isNews(problem)) announce(k8s::Event::Type::Warning, "FailedWrite", problem);
    const bool creating = write.kind == Write::Kind::Create;
    if (step_.plan.progress && isRefusal(reply) && (creating || write.kind == Write::Kind::Resize)) {
      if (const auto status = statusWrite(
              view_, rollout::statusAfter({.ofCreation = creating, .message = problem}, view_.snapshot)))
        publishStatus(*status);
    }
    return conclude(k8s::Retry{problem});
  }

  void noteResize(const Write& write) {
    state_.ledger.confirm(write.name, write.size);
    resizes_ += (resizes_.empty() ? "" : "; ") + write.description;
    if (const auto since = std::exchange(state_.scaledAt, std::nullopt))
      context_.options.onReaction(cluster_.clock.uptime() - *since);
  }

  // The pass does not wait for this, so that the next scale write never queues behind it.
  void publishStatus(const Write& write) {
    if (std::exchange(state_.statusInFlight, true)) return;
    notices_->emplace_back(
        Publish{write.request, [&context = context_, key = key_](const k8s::Response& reply) {
                  context.onStatusReply(key, reply);
                }});
  }

  Await conclude(const k8s::Outcome& outcome) {
    if (!resizes_.empty())
      announce(k8s::Event::Type::Normal, "Scaled",
               fmt::format("{} replicas: {}", replicasOf(view_.snapshot), resizes_));
    if (std::holds_alternative<k8s::Done>(outcome)) state_.scaledAt.reset();
    return outcome;
  }

  bool isNews(const std::string& notice) {
    return std::exchange(state_.lastNotice, notice) != notice && !notice.empty();
  }

  void announce(k8s::Event::Type type, std::string reason, std::string message) {
    notices_->emplace_back(k8s::Event{.apiVersion = names::rollouts().apiVersion,
                                      .kind = "Rollout",
                                      .object = key_,
                                      .uid = view_.record->uid,
                                      .type = type,
                                      .reason = std::move(reason),
                                      .message = std::move(message)});
  }

  const RolloutContext& context_;
  Cluster& cluster_;
  RolloutState& state_;  // erased only by a pass over the same key
  k8s::Key key_;
  Stage stage_ = Stage::Starting;
  std::vector<Notice>* notices_ = nullptr;
  RolloutView view_;
  RolloutStep step_;
  ReplicaSetRecords sets_;
  std::optional<std::set<std::string>> listed_;
  std::optional<k8s::ParsedJson> rollout_;  // while its workloadRef's template is being read
  std::size_t next_ = 0;
  std::string resizes_;
};

}  // namespace

std::unique_ptr<Pass> passOver(std::shared_ptr<const RolloutRecord> record, RolloutState& state,
                               const RolloutContext& context) {
  return std::make_unique<RolloutPass>(std::move(record), state, context);
}

}  // namespace rollscale
