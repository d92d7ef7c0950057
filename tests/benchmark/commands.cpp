#include "tests/benchmark/commands.h"

#include <cmath>
#include <numbers>
#include <random>

#include <fmt/core.h>

#include "k8sclient/manifests/yaml_writer.h"
#include "tests/support/manifests.h"

namespace rollscale::benchmark {
namespace {

using testing::Arguments;
using testing::Folder;

class Stopwatch {
 public:
  Stopwatch(int runs, Figures& figures) : runs_(runs), figures_(figures) {}

  void time(const std::string& command, const std::string& input, const std::function<void()>& act) const {
    for (int run = 0; run < runs_; ++run) {
      const Instant start = std::chrono::steady_clock::now();
      act();
      figures_.note(command + ", ms", input, secondsSince(start) * 1000);
    }
  }

  void timeCommand(const std::string& input, Arguments arguments) const {
    arguments.insert(arguments.begin(), testing::buildPath("rollscale"));
    time(arguments[1], input, [&] { testing::mustRun(arguments); });
  }

 private:
  int runs_;
  Figures& figures_;
};

std::string writeHpas(const Folder& folder, int count) {
  for (int index = 0; index < count; ++index) {
    folder.write(fmt::format("{}/{}.yaml", count, index),
                 k8s::formatYaml(testing::autoscalerObject(
                     "HorizontalPodAutoscaler", {.ns = "shop", .name = fmt::format("service-{}", index)},
                     "Rollout", "maxReplicas: 20, " + testing::utilizationYaml("cpu", 50))));
  }
  return folder / std::to_string(count);
}

std::string writeScenario(const Folder& folder, const std::string& fields) {
  return folder.write("scenario.yaml",
                      "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, compare: [RolloutAware], "
                      "pods: {startUp: 30s, idleCpu: 10m, cpuPerRequest: 2m}, " +
                          fields + "}");
}

// A daily wave with noise, by the minute, and a release every day.
std::string writeDays(const Folder& folder, int days) {
  constexpr int kMinutesADay = 24 * 60;
  std::minstd_rand random(1);
  std::normal_distribution noise(1.0, 0.05);
  std::string series;
  for (int minute = 0; minute <= days * kMinutesADay; ++minute) {
    const double wave = std::cos(2 * std::numbers::pi * minute / kMinutesADay);
    series += fmt::format("{},{:.0f}\n", minute * 60, (2000 - (1000 * wave)) * noise(random));
  }
  folder.write("load.csv", series);
  std::string events;
  for (int day = 0; day < days; ++day) events += fmt::format("{{at: {}h, do: deploy}},", (day * 24) + 10);
  return writeScenario(folder, fmt::format("manifests: ['{}'], load: {{csv: load.csv}}, events: [{}]",
                                           testing::sourcePath("examples/web.yaml"), events));
}

// Each pool is in a cluster of its own, and the load doubles half-way.
std::string writePools(const Folder& folder, int count) {
  const k8s::Key key{.ns = "shop", .name = "web"};
  std::string pools;
  for (int index = 0; index < count; ++index) pools += fmt::format("{{name: c{0}, cluster: c{0}}},", index);
  folder.write("pools/workload.yaml", k8s::formatYaml(testing::deploymentObject(key, 5)));
  folder.write("pools/autoscaler.yaml",
               k8s::formatYaml(testing::autoscalerObject("Autoscaler", key, "Deployment",
                                                         "maxReplicas: 2000, pools: [" + pools + "]")));
  return writeScenario(
      folder,
      fmt::format(
          "manifests: [pools], duration: 1h, load: [{{at: 0s, requests: {}}}, {{at: 30m, requests: {}}}]",
          count * 175, count * 350));
}

void measureDashboard(const Stopwatch& watch, BenchmarkFleet& fleet) {
  const testing::Process dashboard(
      {testing::buildPath("rollscale"), "dashboard", "-A", "--kubeconfig=" + fleet.plane.kubeconfig()});
  testing::eventually([&] { return dashboard.log().ends_with("/\n"); });
  const std::string url = dashboard.log().substr(0, dashboard.log().size() - 1);
  const std::string workload = k8s::withQuery("/workload", {{"group", "argoproj.io"},
                                                            {"kind", "Rollout"},
                                                            {"namespace", fleet.key(0).ns},
                                                            {"name", fleet.key(0).name}});
  for (const auto& page :
       {std::pair<std::string, std::string>("the list", "/"), {"one workload", workload}}) {
    const auto isShown = [&] {
      return testing::fetch(url, page.second).body.find("<table") != std::string::npos;
    };
    if (!testing::eventually(isShown)) throw std::runtime_error("the dashboard did not show " + page.first);
    watch.time("dashboard", page.first, isShown);
  }
}

}  // namespace

void measureFileCommands(int runs, Figures& figures) {
  const Stopwatch watch(runs, figures);
  const Folder folder;
  watch.timeCommand("a file with one Rollout",
                    {"explain", "-f", testing::sourcePath("examples/blue-green.yaml")});
  for (const int files : {1, 100, 1000})
    watch.timeCommand(fmt::format("{} files", files), {"convert", "-f", writeHpas(folder, files)});
  for (const int days : {1, 30})
    watch.timeCommand(fmt::format("{} days", days),
                      {"simulate", writeDays(folder, days), "--report", folder / "report.html"});
  watch.timeCommand("28 days", {"tune", writeDays(folder, 28)});
  for (const int members : {10, 100})
    watch.timeCommand(fmt::format("an hour of {} member clusters", members),
                      {"simulate", writePools(folder, members)});
}

void measureClusterCommands(int runs, BenchmarkFleet& fleet, Figures& figures) {
  const Stopwatch watch(runs, figures);
  const Folder folder;
  const std::string kubeconfig = "--kubeconfig=" + fleet.plane.kubeconfig();
  const std::string oneNamespace = "--namespace=" + fleet.key(0).ns;
  fleet.createAutoscalers("Autoscaler");
  fleet.awaitScrape();
  watch.timeCommand("live, one name", {"explain", kubeconfig, oneNamespace, fleet.key(0).name});
  for (const std::string& scope : {oneNamespace, std::string("--all-namespaces")}) {
    watch.timeCommand("live, " + scope, {"explain", kubeconfig, scope});
    const std::string dump = folder / "dump.yaml";
    testing::mustRun({"sh", "-c", R"("$@" >"$0")", dump, testing::findProgram("kubectl"), kubeconfig,
                      "--cache-dir=" + (folder / "cache"), "get",
                      "rollouts,replicasets,pods,autoscalers,pods.metrics.k8s.io", scope, "--output=yaml"});
    watch.timeCommand(fmt::format("a dump of {}, {} MB", scope, std::filesystem::file_size(dump) / 1000000),
                      {"explain", "-f", dump});
  }
  measureDashboard(watch, fleet);
  fleet.deleteAutoscalers("Autoscaler");
  fleet.createAutoscalers("HorizontalPodAutoscaler");
  for (const std::string& scope : {oneNamespace, std::string("--all-namespaces")})
    watch.timeCommand("live, " + scope, {"survey", kubeconfig, scope});
  fleet.deleteAutoscalers("HorizontalPodAutoscaler");
}

}  // namespace rollscale::benchmark
