// Runs rollscale and its peers in turn on one real control plane. docs/performance.md has the method.
#include <iostream>

#include <CLI/CLI.hpp>

#include "k8sclient/manifests/files.h"
#include "tests/benchmark/commands.h"
#include "tests/benchmark/controllers.h"
#include "tests/benchmark/traces.h"

namespace rollscale::benchmark {
namespace {

int runBenchmark(int argc, char** argv) {
  Settings settings;
  CLI::App app("Measures rollscale beside the HPA controller and Argo Rollouts.");
  app.option_defaults()->always_capture_default();
  app.add_option("--rollouts", settings.rollouts, "Each has ten pods")->check(CLI::Range(20, 100000));
  app.add_option("--namespaces", settings.namespaces)->check(CLI::PositiveNumber);
  app.add_option("--other-pods", settings.otherPods, "Pods that belong to no Rollout");
  app.add_option("--metric", settings.metric)
      ->check(CLI::IsMember({"resource", "custom", "external", "prometheus"}));
  app.add_option("--mode", settings.mode)->check(CLI::IsMember({"sidecar", "standalone"}));
  app.add_option("--jitter", settings.jitterSeconds, "Seconds by which a scrape may be early or late");
  app.add_option("--warm-up", settings.warmUpSeconds, "Seconds from a start to the steady state");
  app.add_option("--runs", settings.runs);
  app.add_option("--runs-at-defaults", settings.runsAtDefaults, "For the untuned peers, which are slow");
  app.add_option("--only", settings.only, "Only these contenders or groups of commands")
      ->check(CLI::IsMember({"rollscale", "a bare client", "HPA, tuned", "HPA, defaults", "KEDA and the HPA",
                             "Argo, tuned", "Argo, defaults", "file commands", "cluster commands"}));
  app.add_flag("!--no-distributing", settings.distribute, "Measure autoscaling alone");
  app.add_flag("!--no-relist", settings.relist, "Do not restart the API server under each contender");
  app.add_flag("--schedules", settings.schedules, "Give each Autoscaler two schedules, of which one is on");
  app.add_flag("--forecast", settings.forecast,
               "Give each Autoscaler a forecast that acts, with its full history");
  app.add_flag("--cold-start", settings.coldStart,
               "Also time each autoscaler from its start to its first write");
  TraceSettings traces;
  app.add_option("--traces", traces.folder, "Instead, judge the forecast on the CSV files in this folder")
      ->check(CLI::ExistingDirectory);
  app.add_option("--target", traces.target, "The forecasting policy's CPU target there")
      ->check(CLI::Range(10, 100));
  app.add_option("--start-up", traces.startUps, "The pods' start-up times there");
  CLI11_PARSE(app, argc, argv);
  if (!traces.folder.empty()) {
    compareOnTraces(traces);
    return 0;
  }
  if (!testing::enterPrivateNetwork()) throw std::runtime_error("cannot make a network namespace");
  const std::string argo = k8s::environment("ARGO_ROLLOUTS_CONTROLLER");
  Figures figures;
  if (settings.includes("file commands")) measureFileCommands(settings.runs, figures);
  if (settings.only != std::vector<std::string>{"file commands"}) {
    BenchmarkFleet fleet(settings, argo.empty() ? testing::ownCrds() : testing::crdsBesideArgo());
    if (settings.includes("cluster commands")) measureClusterCommands(settings.runs, fleet, figures);
    measureControllers(settings, argo, fleet, figures);
  }
  figures.print();
  return 0;
}

}  // namespace
}  // namespace rollscale::benchmark

int main(int argc, char** argv) {
  try {
    return rollscale::benchmark::runBenchmark(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
