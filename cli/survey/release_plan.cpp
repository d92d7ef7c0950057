#include "cli/survey/release_plan.h"

#include "reconciler/records/rollout_record.h"
#include "strategies/rollout/canary_steps.h"

namespace rollscale::cli {
namespace {

std::int64_t wholeSeconds(Duration duration) {
  return std::chrono::ceil<std::chrono::seconds>(duration).count();
}

// How many times one lot of new pods must be waited for.
Count wavesOf(const k8s::Field& settings, Count replicas) {
  const rollout::Limits limits =
      rollout::limitsOf({.maxSurge = decodeIntOrPercent(settings["maxSurge"]),
                         .maxUnavailable = decodeIntOrPercent(settings["maxUnavailable"])},
                        replicas);
  return divideRoundingUp(replicas, std::max<Count>(limits.maxTotal - limits.minAvailable, 1));
}

void planCanary(const k8s::Field& canary, Count replicas, Duration startUp, Duration openPause,
                ReleasePlan& plan) {
  const std::vector<k8s::Field> steps = canary["steps"].items();
  const auto lengthOf = [&](const k8s::Field& pause) {
    return pause
               ? std::min<Duration>(pause["duration"].duration().value_or(openPause), std::chrono::days(366))
               : Duration();
  };
  Duration paused{};
  for (const k8s::Field& step : steps) paused += lengthOf(step["pause"]);
  plan.isShortened = paused > kLongestPauses;
  const double part = plan.isShortened ? std::chrono::duration<double>(kLongestPauses) / paused : 1;
  plan.length = startUp * (canary["trafficRouting"] ? 1 : wavesOf(canary, replicas));
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const k8s::Field pause = steps[index]["pause"];
    if (steps[index]["setWeight"] || steps[index]["setCanaryScale"]) plan.length += startUp;
    if (!pause) continue;
    const Duration length = std::chrono::ceil<Duration>(lengthOf(pause) * part);
    plan.strategy.at("canary").at("steps").at(index).at("pause").as_object()["duration"] =
        wholeSeconds(length);
    plan.length += length;
  }
}

void planBlueGreen(const k8s::Field& blueGreen, Duration startUp, Duration openPause, ReleasePlan& plan) {
  const Duration own = std::chrono::seconds(blueGreen["autoPromotionSeconds"].integer().value_or(0));
  const bool isOpen = !blueGreen["autoPromotionEnabled"].flag(true);
  plan.isShortened = !isOpen && own > kLongestPauses;
  const Duration wait = isOpen ? openPause : std::min(own, kLongestPauses);
  boost::json::object& settings = plan.strategy.at("blueGreen").as_object();
  settings.erase("autoPromotionEnabled");
  settings["autoPromotionSeconds"] = wholeSeconds(wait);
  plan.length = wait + (startUp * (blueGreen["previewReplicaCount"] ? 2 : 1));
}

}  // namespace

ReleasePlan planRelease(const Subject& subject, Duration startUp, Duration openPause) {
  const k8s::Field strategy(subject.strategy);
  ReleasePlan plan{.strategy = subject.strategy};
  if (subject.kind == "Deployment") {
    plan.length = startUp * wavesOf(strategy["rollingUpdate"], subject.replicas);
  } else if (strategy["blueGreen"]) {
    planBlueGreen(strategy["blueGreen"], startUp, openPause, plan);
  } else {
    planCanary(strategy["canary"], subject.replicas, startUp, openPause, plan);
  }
  const k8s::Field settings = strategy[strategy["blueGreen"] ? "blueGreen" : "canary"];
  plan.length += std::min<Duration>(
      std::chrono::seconds(settings["scaleDownDelaySeconds"].integer().value_or(0)), kLongestPauses);
  plan.length = std::max<Duration>(plan.length, std::chrono::minutes(1));
  return plan;
}

}  // namespace rollscale::cli
