#include "tests/support/scenes.h"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "cli/simulate/summary.h"
#include "simulator/scenario/scenario_format.h"
#include "tests/support/manifests.h"
#include "tests/support/process.h"

namespace rollscale::testing {

sim::Scenario scenarioOf(const Scene& scene) {
  const k8s::Key key{.ns = "shop", .name = "web"};
  const Folder folder;
  const bool rollout = !scene.strategy.empty();
  folder.write("web.yaml",
               boost::json::serialize(rollout ? rolloutObjects(key, scene.replicas, scene.strategy).back()
                                              : deploymentObject(key, scene.replicas)) +
                   "\n---\n" +
                   boost::json::serialize(autoscalerObject(
                       "Autoscaler", key, rollout ? "Rollout" : "Deployment", scene.policy)));
  const std::string events = scene.deployAt.empty() ? ""
                                                    : fmt::format("{{at: {}, do: deploy, pods: {{{}}}}}, {}",
                                                                  scene.deployAt, scene.canary, scene.events);
  return sim::readScenario(
      {"scene",
       fmt::format("{{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [web.yaml], compare: "
                   "[Kubernetes, RolloutAware], duration: {}, load: {}, pods: {{{}}}, events: [{}], {}}}",
                   scene.duration, scene.load, scene.pods, events, scene.more)},
      folder / "");
}

std::vector<sim::Outcome> playBoth(const Scene& scene) {
  const sim::Scenario scenario = scenarioOf(scene);
  return {play(scenario, scenario.contenders[0]), play(scenario, scenario.contenders[1])};
}

sim::Outcome playStock(const Scene& scene) {
  const sim::Scenario scenario = scenarioOf(scene);
  return play(scenario, scenario.contenders[0]);
}

sim::Outcome playOurs(const Scene& scene) {
  const sim::Scenario scenario = scenarioOf(scene);
  return play(scenario, scenario.contenders[1]);
}

std::string story(const sim::Outcome& outcome) {
  std::string text;
  for (const std::string& line : cli::alignColumns(cli::timelineRows(outcome, {}, 40), ""))
    text += "\n" + line;
  return text;
}

const sim::Frame& frameAt(const sim::Outcome& outcome, Duration at) {
  return *std::ranges::lower_bound(outcome.frames, at, {}, &sim::Frame::at);
}

std::pair<Count, Count> rangeOfCounts(const sim::Outcome& outcome) {
  const auto [least, most] = std::ranges::minmax(outcome.frames, {}, &sim::Frame::replicas);
  return {least.replicas, most.replicas};
}

std::string canaryYaml(const std::string& fields, const std::vector<int>& weights, int minutes,
                       const std::string& steps) {
  std::string all = steps;
  for (const int weight : weights)
    all += fmt::format("{{setWeight: {}}}, {{pause: {{duration: {}m}}}}, ", weight, minutes);
  return "canary: {" + fields + "steps: [" + all + "]}";
}

}  // namespace rollscale::testing
