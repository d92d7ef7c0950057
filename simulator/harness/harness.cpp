#include "simulator/harness/harness.h"

#include <boost/json/parse.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "reconciler/operator.h"
#include "simulator/harness/referee.h"
#include "strategies/rollout/facts.h"

namespace rollscale::harness {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPodStartUp = 2s;

std::string strategyOf(Shape shape) {
  constexpr std::string_view kSteps =
      R"("steps":[{"setWeight":20},{"pause":{}},{"setWeight":65},{"pause":{"duration":10}}])";
  constexpr std::string_view kRouted =
      R"("stableService":"main","canaryService":"next","trafficRouting":{"smi":{}})";
  switch (shape) {
    case Shape::BlueGreen:
      return R"("blueGreen":{"activeService":"main","previewService":"next","autoPromotionEnabled":false,"scaleDownDelaySeconds":10})";
    case Shape::BlueGreenWithPreviewCount:
      return R"("blueGreen":{"activeService":"main","previewReplicaCount":2,"autoPromotionSeconds":15})";
    case Shape::Canary: return fmt::format(R"("canary":{{"stableService":"main",{}}})", kSteps);
    case Shape::TightCanary: return fmt::format(R"("canary":{{"maxSurge":1,"maxUnavailable":0,{}}})", kSteps);
    case Shape::RoutedCanary: return fmt::format(R"("canary":{{{},{}}})", kRouted, kSteps);
    case Shape::DynamicCanary:
      return fmt::format(R"("canary":{{"dynamicStableScale":true,"minPodsPerReplicaSet":2,{},{}}})", kRouted,
                         kSteps);
    case Shape::PinnedCanary:
      return fmt::format(
          R"("canary":{{{},"steps":[{{"setCanaryScale":{{"replicas":2}}}},{{"setWeight":10}},{{"pause":{{}}}}]}})",
          kRouted);
  }
  return {};
}

boost::json::value rolloutFor(const Script& script) {
  return boost::json::parse(fmt::format(
      R"({{"metadata":{{"namespace":"shop","name":"web"}},"spec":{{"replicas":{},"revisionHistoryLimit":1,"selector":{{"matchLabels":{{"app":"web"}}}},"strategy":{{{}}},)"
      R"("template":{{"metadata":{{"labels":{{"app":"web"}}}},"spec":{{"containers":[{{"name":"app","resources":{{"requests":{{"cpu":"100m"}}}}}}]}}}}}}}})",
      script.replicas, strategyOf(script.shape)));
}

class ScriptRun {
 public:
  ScriptRun(const Script& script, const Planner& planner)
      : script_(script),
        planner_(planner),
        clock_(Time(std::chrono::days(20000)), script.seed),
        cluster_(
            clock_, [](const sim::Stored&) { return kPodStartUp; }, script.autoscaled),
        referee_(cluster_, clock_, key_, script.mode == rollout::Mode::Sidecar),
        timers_(clock_) {}

  std::optional<std::string> play() {
    setUp();
    for (const Action& action : script_.actions) {
      perform(action);
      clock_.advance(action.thenWait);
    }
    endFaults();
    checkCapacityAtRest();
    checkConvergence();
    if (!referee_.violation()) return std::nullopt;
    return *referee_.violation() + "\n" + referee_.history();
  }

 private:
  // Only Argo routes traffic, so beside it a standalone operator must behave as a sidecar.
  [[nodiscard]] bool hasController() const {
    return script_.mode == rollout::Mode::Sidecar ||
           strategyOf(script_.shape).find("trafficRouting") != std::string::npos;
  }
  rollout::Snapshot truth() { return cluster_.mirror.view(key_).value_or(RolloutView()).snapshot; }

  void setUp() {
    cluster_.controller.setRunning(hasController());
    cluster_.controller.reactionTime = Duration(script_.seed % 2 == 0 ? 4 : 300);
    cluster_.createService({.ns = key_.ns, .name = "main"});
    cluster_.createService({.ns = key_.ns, .name = "next"});
    cluster_.server.store.create("rollouts", rolloutFor(script_), {.manager = "kubectl"});
    cluster_.deploy(key_, "1");
    if (!hasController()) restart();
    clock_.advance(10s);
    if (script_.autoscaled) {
      cluster_.server.store.create(
          "autoscalers",
          boost::json::parse(
              R"({"metadata":{"namespace":"shop","name":"web"},"spec":{"maxReplicas":24,"behavior":{"scaleDown":{"stabilizationWindowSeconds":0}},)"
              R"("scaleTargetRef":{"apiVersion":"argoproj.io/v1alpha1","kind":"Rollout","name":"web"}}})"),
          {.manager = "kubectl"});
      load_ = script_.replicas;
      scrape();
    }
    if (hasController()) restart();
    clock_.advance(100ms);
  }

  void restart() {
    operator_.reset();
    link_.emplace(cluster_.server, clock_, std::string(names::kFieldManager)).faults = faults_;
    link_->onArrival = [this](const k8s::Request& request) { referee_.onRequest(request); };
    referee_.onRestart();
    operator_.emplace(*link_, clock_, Options{.mode = script_.mode, .planner = planner_});
  }

  // The load is spread over the count, not over the pods, so that it has one resting point in every shape.
  void scrape() {
    const std::int64_t cpu = 80 * load_ / std::max<Count>(replicasOf(truth()), 1);
    cluster_.server.metrics.pods.clear();
    for (const auto& [key, pod] : cluster_.server.store.all("pods")) {
      cluster_.server.metrics.pods[key] = {
          .podLabels = pod->labels,
          .json = sim::podMetricsJson(key, {}, "app", cpu, 0, k8s::formatTime(clock_.now()), 1s)};
    }
    timers_.after(Duration(12000 + std::lround(clock_.random() * 4000)), [this] { scrape(); });
  }

  void fight(int rounds) {
    const rollout::Snapshot world = truth();
    if (const rollout::ReplicaSet* stable = stableSet(world)) {
      const boost::json::object annotations{{names::kStampAnnotation, "99"}};
      cluster_.patch(
          "replicasets", {.ns = key_.ns, .name = stable->name},
          {{"metadata", {{"annotations", annotations}}}, {"spec", {{"replicas", replicasOf(world) + 1}}}},
          "rival");
    }
    if (rounds > 0) timers_.after(100ms, [this, rounds] { fight(rounds - 1); });
  }

  void setServicePresent(bool present) {
    const k8s::Key service{.ns = key_.ns, .name = "main"};
    if (const sim::StoredPointer existing = cluster_.server.store.find("services", service);
        existing && !present)
      cluster_.server.store.erase(existing, {});
    if (present) cluster_.createService(service);
  }

  void setHeld(bool held) {
    const boost::json::object annotations{
        {names::kHoldAnnotation, held ? boost::json::value("true") : nullptr}};
    cluster_.patch("rollouts", key_, {{"metadata", {{"annotations", annotations}}}});
  }

  void setPaused(bool paused) { cluster_.patch("rollouts", key_, {{"spec", {{"paused", paused}}}}); }

  void perform(const Action& action) {
    using enum Action::Kind;
    const rollout::Snapshot world = truth();
    switch (action.kind) {
      case Scale: cluster_.patch("rollouts", key_, {{"spec", {{"replicas", action.amount}}}}); break;
      case Deploy: cluster_.deploy(key_, std::to_string(++revisions_)); break;
      case RollBack: cluster_.deploy(key_, std::to_string(1 + (action.amount % revisions_))); break;
      case Promote: cluster_.command(key_, RolloutCommand::Promote); break;
      case PromoteFull: cluster_.command(key_, RolloutCommand::PromoteFull); break;
      case Abort: cluster_.command(key_, RolloutCommand::Abort); break;
      case Retry: cluster_.command(key_, RolloutCommand::Retry); break;
      case TogglePause: setPaused(!world.spec.paused); break;
      case ToggleService: setServicePresent(!world.serving.exists); break;
      case ReplaceService:
        setServicePresent(false);
        setServicePresent(true);
        break;
      case ToggleHold: setHeld(held_ = !held_); break;
      case ToggleController:
        cluster_.controller.setRunning(hasController() && !(controllerStopped_ = !controllerStopped_));
        break;
      case CrashPods:
        for (std::size_t index = static_cast<std::size_t>(action.amount % 2);
             index < world.replicaSets.size(); index += 2) {
          cluster_.pods.crash({.ns = key_.ns, .name = world.replicaSets[index].name},
                              1 + (action.amount / 2));
        }
        break;
      case LagWatches: faults_.watchLag = action.amount * 200ms; break;
      case ExpireWatches:
        cluster_.server.store.compact();
        if (link_) link_->cutWatches();
        break;
      case ToggleConflicts: faults_.conflictRate = 0.3 - faults_.conflictRate; break;
      case ToggleLostReplies: faults_.lostReplyRate = 0.3 - faults_.lostReplyRate; break;
      case Restart: restart(); break;
      case StartRival:
        fought_ = true;
        fight(30);
        break;
      case SetLoad: load_ = action.amount; break;
      case ToggleMetrics: cluster_.server.metrics.down = !cluster_.server.metrics.down; break;
    }
    if (link_) link_->faults = faults_;
  }

  void endFaults() {
    if (link_) link_->faults = faults_ = {};
    cluster_.server.metrics.down = true;
    setHeld(false);
    // Having stood back from a rival, a standalone operator waits five minutes.
    clock_.advance(fought_ ? 6min : 1min);
  }

  // A pause or an invalid spec stops progress, never capacity. A stopped controller may leave a canary
  // between steps, where the one-shot rule rightly does nothing.
  void checkCapacityAtRest() {
    const rollout::Snapshot world = truth();
    if (world.replicaSets.empty() || (hasController() && controllerStopped_ && !activeSet(world))) return;
    const Count replicas = replicasOf(world) + 30;
    cluster_.patch("rollouts", key_, {{"spec", {{"replicas", replicas}}}});
    clock_.advance(hasController() && script_.shape == Shape::TightCanary ? 3min : 90s);
    referee_.report(checkCapacity(truth()));
    cluster_.patch("rollouts", key_, {{"spec", {{"replicas", replicas - 30}}}});
  }

  void checkConvergence() {
    setPaused(false);
    setServicePresent(true);
    cluster_.controller.setRunning(hasController());
    clock_.advance(4min);
    const rollout::Snapshot world = truth();
    for (const rollout::Sizing& sizing : sizeReplicaSets(world)) {
      if (sizing.set->size != sizing.target)
        referee_.report(
            fmt::format("{} settled at {}, not {}", sizing.set->name, sizing.set->size, sizing.target));
    }
    const std::size_t writes = referee_.writes();
    restart();
    clock_.advance(20s);
    if (referee_.writes() != writes) referee_.report("it wrote to a Rollout that had converged");
  }

  const Script& script_;
  const Planner& planner_;
  k8s::Key key_{.ns = "shop", .name = "web"};
  sim::VirtualClock clock_;
  sim::SimulatedCluster cluster_;
  Referee referee_;
  sim::Faults faults_;
  std::optional<sim::Link> link_;
  std::optional<Operator> operator_;
  k8s::TimerGroup timers_;
  int revisions_ = 1;
  Count load_ = 0;
  bool held_ = false;
  bool controllerStopped_ = false;
  bool fought_ = false;
};

}  // namespace

std::optional<std::string> findViolation(const Script& script, const Planner& planner) {
  return ScriptRun(script, planner).play();
}

}  // namespace rollscale::harness
