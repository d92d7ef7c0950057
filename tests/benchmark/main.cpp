// Runs rollscale and its peers in turn on one real control plane. docs/performance.md has the method.
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "k8sclient/files.h"
#include "reconciler/names.h"
#include "tests/benchmark/fleet.h"

namespace rollscale::benchmark {
namespace {

using namespace std::chrono_literals;
using testing::Arguments;
using testing::Process;

constexpr std::size_t kSingleScales = 100;
constexpr std::size_t kFewRollouts = 10;

double secondsBetween(Instant from, Instant to) {
  return std::chrono::duration<double>(to - from).count();
}

double percentile(std::vector<double> values, double part) {
  std::ranges::sort(values);
  const double place = part * static_cast<double>(values.size() - 1);
  return std::lerp(values.at(static_cast<std::size_t>(std::floor(place))),
                   values.at(static_cast<std::size_t>(std::ceil(place))), place - std::floor(place));
}

struct Contender {
  std::string name;
  std::function<std::unique_ptr<Process>()> start;
  int runs = 1;
};

class Benchmark {
 public:
  Benchmark(const Settings& settings, const Arguments& crds) : settings_(settings), fleet_(settings, crds) {}

  void run(const std::string& argo) {
    testing::ControlPlane& plane = fleet_.plane;
    const auto hpa = [&](const Arguments& flags) {
      return
          [&plane, flags] { return plane.startControllers("horizontal-pod-autoscaler-controller", flags); };
    };
    const auto program = [&](Arguments command) {
      command.push_back("--kubeconfig=" + plane.kubeconfig());
      return [command] { return std::make_unique<Process>(command); };
    };
    const Contender ours{.name = "rollscale",
                         .start = program({testing::buildPath("rollscale"), "run"}),
                         .runs = settings_.runs};
    idleRequestsPerMinute_ = requestsPerMinuteOver([] { testing::sleepFor(20s); });

    autoscale(ours, "Autoscaler");
    distribute(ours);
    autoscale({.name = "HPA, tuned",
               .start = hpa({"--kube-api-qps=2000", "--kube-api-burst=2000",
                             "--concurrent-horizontal-pod-autoscaler-syncs=50"}),
               .runs = settings_.runs},
              "HorizontalPodAutoscaler");
    autoscale({.name = "HPA, defaults", .start = hpa({}), .runs = settings_.runsAtDefaults},
              "HorizontalPodAutoscaler");
    if (argo.empty()) {
      std::cout << "Argo Rollouts was not measured: ARGO_ROLLOUTS_CONTROLLER is not set.\n";
    } else {
      distribute({.name = "Argo, tuned",
                  .start = program(
                      {argo, "--leader-elect=false", "--qps=2000", "--burst=2000", "--rollout-threads=50"}),
                  .runs = settings_.runs});
      distribute({.name = "Argo, defaults",
                  .start = program({argo, "--leader-elect=false"}),
                  .runs = settings_.runsAtDefaults});
    }
    for (const auto& [subject, values] : figures_) {
      std::cout << fmt::format("| {} | {} | {:.4g} | {:.4g} to {:.4g} | {} runs |\n", subject.first,
                               subject.second, percentile(values, 0.5), percentile(values, 0),
                               percentile(values, 1), values.size());
    }
  }

 private:
  void note(const std::string& measure, const std::string& contender, double value) {
    figures_[{measure, contender}].push_back(value);
    std::cerr << fmt::format("{}: {}: {:.4g}\n", contender, measure, value);
  }

  [[nodiscard]] bool isChosen(const Contender& contender) const {
    return contender.runs > 0 &&
           (settings_.only.empty() || settings_.only.find(contender.name) != std::string::npos);
  }

  double requestsPerMinuteOver(const std::function<void()>& wait) {
    const double before = fleet_.requestsServed();
    const Instant start = std::chrono::steady_clock::now();
    wait();
    const double minutes = secondsBetween(start, std::chrono::steady_clock::now()) / 60;
    return (fleet_.requestsServed() - before) / minutes;
  }

  // How long after `start` each of `count` Rollouts, or ReplicaSets, was resized.
  std::vector<double> awaitResizes(k8s::Version since, bool ofRollouts, std::size_t count, Instant start) {
    std::vector<double> delays;
    const bool all = testing::eventually(
        [&] {
          if (count > 1) testing::sleepFor(500ms);
          delays.clear();
          for (const auto& entry : fleet_.recorder->resizesSince(since)) {
            if (entry.isRollout == ofRollouts) delays.push_back(secondsBetween(start, entry.seen));
          }
          return delays.size() >= count;
        },
        15min);
    if (!all) throw std::runtime_error(fmt::format("only {} of {} were resized", delays.size(), count));
    return delays;
  }

  void measureSteadyState(const std::string& name, const Process& process) {
    const double cpu = process.cpuSeconds();
    const std::size_t bytes = fleet_.metrics.bytesServed();
    const double requests = requestsPerMinuteOver([] { testing::sleepFor(30s); });
    note("CPU when steady, s a minute", name, (process.cpuSeconds() - cpu) * 2);
    note("Requests when steady, a minute", name, requests - idleRequestsPerMinute_);
    note("Metrics when steady, MB a minute", name,
         static_cast<double>(fleet_.metrics.bytesServed() - bytes) * 2 / 1e6);
  }

  void autoscale(const Contender& contender, const std::string& kind) {
    if (!isChosen(contender)) return;
    fleet_.createAutoscalers(kind);
    for (int run = 0; run < contender.runs; ++run) {
      // The runs start at evenly spread points of the scrape cycle.
      fleet_.awaitScrape();
      testing::sleepFor(Duration(15000) * run / contender.runs);
      std::unique_ptr<Process> process = contender.start();
      // The HPA controller first looks at an HPA after one period. The window then starts clear of any
      // scrape.
      testing::sleepFor(20s);
      fleet_.awaitScrape();
      testing::sleepFor(7s);
      measureSteadyState(contender.name, *process);

      k8s::Version since = fleet_.recorder->latest();
      Instant served = fleet_.doubleLoad(kFewRollouts);
      note("Fresh sample to /scale written, median s", contender.name,
           percentile(awaitResizes(since, true, kFewRollouts, served), 0.5));
      since = fleet_.recorder->latest();
      served = fleet_.doubleLoad(settings_.rollouts);
      note("Load doubles everywhere to last /scale written, s", contender.name,
           percentile(awaitResizes(since, true, settings_.rollouts - kFewRollouts, served), 1));
      note("Peak memory while autoscaling, MiB", contender.name, process->statusFigure("VmHWM") / 1024);
      process.reset();
      fleet_.reset();
    }
    fleet_.deleteAutoscalers(kind);
  }

  k8s::Request scaleRequest(std::size_t index, Count replicas) const {
    return testing::patching(names::rollouts().object(fleet_.key(index), "scale"),
                             fmt::format("spec: {{replicas: {}}}", replicas));
  }

  // From the request that scales one Rollout to its ReplicaSet's change being seen.
  void measureSingleScales(const std::string& name, const std::function<void(std::size_t)>& react) {
    std::vector<double> delays;
    for (std::size_t index = 0; index < std::min(kSingleScales, settings_.rollouts); ++index) {
      const k8s::Version since = fleet_.recorder->latest();
      const k8s::Request request = scaleRequest(index, 11);
      const Instant start = std::chrono::steady_clock::now();
      fleet_.plane.admin().call(request);
      react(index);
      delays.push_back(awaitResizes(since, false, 1, start)[0] * 1000);
      testing::sleepFor(50ms);
    }
    note("One Rollout scaled to ReplicaSet written, p50 ms", name, percentile(delays, 0.5));
    note("One Rollout scaled to ReplicaSet written, p99 ms", name, percentile(delays, 0.99));
  }

  void distribute(const Contender& contender) {
    for (int run = 0; isChosen(contender) && run < contender.runs; ++run) {
      testing::Client& admin = fleet_.plane.admin();
      if (contender.name == "rollscale") {
        measureSingleScales("a bare client", [&](std::size_t index) {
          admin.send({.path = names::rollouts().object(fleet_.key(index))});
          admin.send(testing::patching(names::replicaSets().object(fleet_.stableSet(index)),
                                       "spec: {replicas: 11}"));
        });
        fleet_.reset();
      }
      std::unique_ptr<Process> process = contender.start();
      // It has started once it has been idle for a while.
      for (double cpu = -1; process->cpuSeconds() - std::exchange(cpu, process->cpuSeconds()) > 0.05;)
        testing::sleepFor(3s);
      measureSingleScales(contender.name, [](std::size_t) {});

      std::vector<k8s::Request> requests;
      requests.reserve(settings_.rollouts);
      for (std::size_t index = 0; index < settings_.rollouts; ++index)
        requests.push_back(scaleRequest(index, 20));
      const k8s::Version since = fleet_.recorder->awaitQuiet();
      const Instant start = std::chrono::steady_clock::now();
      admin.sendAll(requests);
      note("All scaled at once to last ReplicaSet written, s", contender.name,
           percentile(awaitResizes(since, false, settings_.rollouts, start), 1));
      note("Peak memory while distributing, MiB", contender.name, process->statusFigure("VmHWM") / 1024);
      process.reset();
      fleet_.reset();
    }
  }

  Settings settings_;
  BenchmarkFleet fleet_;
  double idleRequestsPerMinute_ = 0;
  std::map<std::pair<std::string, std::string>, std::vector<double>> figures_;
};

int runBenchmark(int argc, char** argv) {
  Settings settings;
  CLI::App app("Measures rollscale beside the HPA controller and Argo Rollouts.");
  app.option_defaults()->always_capture_default();
  app.add_option("--rollouts", settings.rollouts, "Each has ten pods")->check(CLI::Range(20, 100000));
  app.add_option("--namespaces", settings.namespaces)->check(CLI::PositiveNumber);
  app.add_option("--other-pods", settings.otherPods, "Pods that belong to no Rollout");
  app.add_option("--metric", settings.metric)->check(CLI::IsMember({"resource", "custom", "external"}));
  app.add_option("--jitter", settings.jitterSeconds, "Seconds by which a scrape may be early or late");
  app.add_option("--runs", settings.runs);
  app.add_option("--runs-at-defaults", settings.runsAtDefaults, "For the untuned peers, which are slow");
  app.add_option("--only", settings.only, "Only the contenders named in this text");
  CLI11_PARSE(app, argc, argv);
  if (!testing::enterPrivateNetwork()) throw std::runtime_error("cannot make a network namespace");
  const std::string argo = k8s::environment("ARGO_ROLLOUTS_CONTROLLER");
  Benchmark(settings, argo.empty() ? testing::ownCrds() : testing::crdsBesideArgo()).run(argo);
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
