#include "tests/benchmark/controllers.h"

#include <csignal>

#include <fmt/core.h>

#include "reconciler/names.h"
#include "tests/support/keda.h"

namespace rollscale::benchmark {
namespace {

using namespace std::chrono_literals;
using testing::Arguments;
using testing::Process;

constexpr std::size_t kSingleScales = 100;
constexpr std::size_t kFewRollouts = 10;

// The processes that do a contender's job together.
struct Running {
  std::vector<std::unique_ptr<Process>> processes;

  [[nodiscard]] double sumOf(const std::function<double(const Process&)>& figure) const {
    double sum = 0;
    for (const auto& process : processes) sum += figure(*process);
    return sum;
  }
  [[nodiscard]] double cpuSeconds() const { return sumOf(&Process::cpuSeconds); }
  [[nodiscard]] double peakMebibytes() const {
    return sumOf([](const Process& each) { return each.statusFigure("VmHWM") / 1024; });
  }
  void signal(int number) const {
    for (const auto& process : processes) process->signal(number);
  }
};

Running alone(std::unique_ptr<Process> process) {
  Running running;
  running.processes.push_back(std::move(process));
  return running;
}

struct Contender {
  std::string name;
  std::function<Running()> start;
  int runs = 1;
};

class Contest {
 public:
  Contest(const Settings& settings, BenchmarkFleet& fleet, Figures& figures)
      : settings_(settings), fleet_(fleet), figures_(figures) {}

  void run(const std::string& argo) {
    testing::ControlPlane& plane = fleet_.plane;
    const auto hpa = [&](const Arguments& flags) {
      return [&plane, flags] {
        return alone(plane.startControllers("horizontal-pod-autoscaler-controller", flags));
      };
    };
    const auto program = [&](Arguments command) {
      command.push_back("--kubeconfig=" + plane.kubeconfig());
      return [command] { return alone(std::make_unique<Process>(command)); };
    };
    Arguments command = fleet_.serverFlags();
    command.insert(command.begin(), {testing::buildPath("rollscale"), "run", "--mode", settings_.mode});
    const Arguments tuned{"--kube-api-qps=2000", "--kube-api-burst=2000",
                          "--concurrent-horizontal-pod-autoscaler-syncs=50"};
    const Contender ours{.name = "rollscale", .start = program(command), .runs = settings_.runs};
    idleRequestsPerMinute_ = requestsPerMinuteOver([] { testing::sleepFor(20s); });

    autoscale(ours, "Autoscaler");
    measureBareClient();
    distribute(ours);
    if (settings_.metric == "prometheus") {
      measureKeda(tuned);
      return;
    }
    autoscale({.name = "HPA, tuned", .start = hpa(tuned), .runs = settings_.runs}, "HorizontalPodAutoscaler");
    autoscale({.name = "HPA, defaults", .start = hpa({}), .runs = settings_.runsAtDefaults},
              "HorizontalPodAutoscaler");
    if (argo.empty()) {
      fmt::print("Argo Rollouts was not measured: ARGO_ROLLOUTS_CONTROLLER is not set.\n");
    } else {
      distribute({.name = "Argo, tuned",
                  .start = program(
                      {argo, "--leader-elect=false", "--qps=2000", "--burst=2000", "--rollout-threads=50"}),
                  .runs = settings_.runs});
      distribute({.name = "Argo, defaults",
                  .start = program({argo, "--leader-elect=false"}),
                  .runs = settings_.runsAtDefaults});
    }
  }

 private:
  [[nodiscard]] bool isChosen(const Contender& contender) const {
    return contender.runs > 0 && settings_.includes(contender.name);
  }

  double requestsPerMinuteOver(const std::function<void()>& wait) {
    const double before = fleet_.requestsServed();
    const Instant start = std::chrono::steady_clock::now();
    wait();
    const double minutes = secondsSince(start) / 60;
    return (fleet_.requestsServed() - before) / minutes;
  }

  // How long after `start` each of `count` Rollouts, or ReplicaSets, was resized.
  std::vector<double> awaitResizes(k8s::Version since, bool ofRollouts, std::size_t count, Instant start) {
    std::vector<double> delays;
    const bool all = testing::eventually(
        [&] {
          if (count > 1) testing::sleepFor(100ms);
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

  void measureSteadyState(const std::string& name, const Running& process) {
    const double cpu = process.cpuSeconds();
    const std::size_t bytes = fleet_.metrics.bytesServed();
    const double requests = requestsPerMinuteOver([] { testing::sleepFor(30s); });
    figures_.note("CPU when steady, s a minute", name, (process.cpuSeconds() - cpu) * 2);
    figures_.note("Requests when steady, a minute", name, requests - idleRequestsPerMinute_);
    figures_.note("Metrics when steady, MB a minute", name,
                  static_cast<double>(fleet_.metrics.bytesServed() - bytes) * 2 / 1e6);
  }

  // An API server that has restarted no longer has the history that a watch would resume from.
  void measureMemory(const std::string& job, const std::string& name, const Running& process,
                     bool withRelist) {
    figures_.note("Peak memory while " + job + ", MiB", name, process.peakMebibytes());
    if (!withRelist || !settings_.relist) return;
    fleet_.recorder->awaitQuiet(3s, 5min);
    process.signal(SIGSTOP);
    fleet_.plane.stopApiServer();
    fleet_.plane.startApiServer();
    process.signal(SIGCONT);
    testing::sleepFor(30s);
    figures_.note("Peak memory while " + job + ", after a relist, MiB", name, process.peakMebibytes());
  }

  void measureAutoscaling(const std::string& name, const Running& running, bool withRelist) {
    testing::sleepFor(std::chrono::seconds(settings_.warmUpSeconds));
    // The window starts clear of any scrape.
    fleet_.awaitScrape();
    testing::sleepFor(7s);
    measureSteadyState(name, running);

    k8s::Version since = fleet_.recorder->latest();
    Instant served = fleet_.doubleLoad(kFewRollouts);
    figures_.note("Fresh sample to /scale written, median s", name,
                  percentile(awaitResizes(since, true, kFewRollouts, served), 0.5));
    since = fleet_.recorder->latest();
    served = fleet_.doubleLoad(settings_.rollouts);
    figures_.note("Load doubles everywhere to last /scale written, s", name,
                  percentile(awaitResizes(since, true, settings_.rollouts - kFewRollouts, served), 1));
    if (name == "rollscale") {
      // Those of the first few Rollouts may come late, and are not counted.
      std::vector<double> delays;
      awaitResizes(since, false, settings_.rollouts - kFewRollouts, served);
      for (const auto& entry : fleet_.recorder->resizesSince(since)) {
        if (!entry.isRollout && entry.seen > served) delays.push_back(secondsBetween(served, entry.seen));
      }
      figures_.note("Load doubles everywhere to first ReplicaSet written, s", name, percentile(delays, 0));
      figures_.note("Load doubles everywhere to last ReplicaSet written, s", name, percentile(delays, 1));
    }
    measureMemory("autoscaling", name, running, withRelist);
  }

  // It has one run, the last, because its ScaledObjects and HPAs stay.
  void measureKeda(const Arguments& hpaFlags) {
    const std::string name = "KEDA and the HPA";
    if (!settings_.includes(name)) return;
    if (!testing::hasKeda()) {
      fmt::print("KEDA was not measured: KEDA_OPERATOR is not set.\n");
      return;
    }
    const Running keda{testing::startKeda(fleet_.plane, hpaFlags)};
    fleet_.createAutoscalers("ScaledObject");
    const auto hasAllHpas = [&] {
      testing::sleepFor(3s);
      return fleet_.plane.admin()
                 .call({.path = names::hpas().collection(""), .metadataOnly = true})
                 .at("items")
                 .as_array()
                 .size() == settings_.rollouts;
    };
    if (!testing::eventually(hasAllHpas, 10min)) throw std::runtime_error("KEDA did not make its HPAs");
    measureAutoscaling(name, keda, true);
  }

  // Everything needs more pods when it starts.
  void measureColdStart(const Contender& contender, const std::string& kind) {
    fleet_.createAutoscalers(kind);
    fleet_.doubleLoad(settings_.rollouts);
    const k8s::Version since = fleet_.recorder->latest();
    const Instant start = std::chrono::steady_clock::now();
    const Running running = contender.start();
    const std::vector<double> delays = awaitResizes(since, true, settings_.rollouts, start);
    running.signal(SIGKILL);
    figures_.note("Cold start to first /scale written, s", contender.name, percentile(delays, 0));
    figures_.note("Cold start to last /scale written, s", contender.name, percentile(delays, 1));
    fleet_.deleteAutoscalers(kind);
    fleet_.reset();
  }

  void autoscale(const Contender& contender, const std::string& kind) {
    if (!isChosen(contender)) return;
    for (int run = 0; run < contender.runs; ++run) {
      if (settings_.coldStart) measureColdStart(contender, kind);
      // New ones for each run, or their checkpoints would carry the last run's counts over.
      fleet_.createAutoscalers(kind);
      // The runs start at evenly spread points of the scrape cycle.
      fleet_.awaitScrape();
      testing::sleepFor(Duration(15000) * run / contender.runs);
      measureAutoscaling(contender.name, contender.start(), run + 1 == contender.runs);
      fleet_.deleteAutoscalers(kind);
      fleet_.reset();
    }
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
    figures_.note("One Rollout scaled to ReplicaSet written, p50 ms", name, percentile(delays, 0.5));
    figures_.note("One Rollout scaled to ReplicaSet written, p99 ms", name, percentile(delays, 0.99));
  }

  k8s::Request resizeRequest(std::size_t index, Count replicas) const {
    return testing::patching(names::replicaSets().object(fleet_.stableSet(index)),
                             fmt::format("spec: {{replicas: {}}}", replicas));
  }

  // Returns how long it took to send them.
  double sendForEach(k8s::Request (Contest::*request)(std::size_t, Count) const) {
    std::vector<k8s::Request> requests;
    requests.reserve(settings_.rollouts);
    for (std::size_t index = 0; index < settings_.rollouts; ++index)
      requests.push_back((this->*request)(index, 20));
    const Instant start = std::chrono::steady_clock::now();
    fleet_.sendAll(requests);
    return secondsSince(start);
  }

  // Nothing can be quicker than the requests that it cannot do without.
  void measureBareClient() {
    const std::string name = "a bare client";
    for (int run = 0; settings_.includes(name) && run < settings_.runs; ++run) {
      measureSingleScales(name, [&](std::size_t index) {
        fleet_.plane.admin().send({.path = names::rollouts().object(fleet_.key(index))});
        fleet_.plane.admin().send(resizeRequest(index, 11));
      });
      const double cpu = fleet_.plane.cpuSeconds();
      const double scaling = sendForEach(&Contest::scaleRequest);
      figures_.note("Control plane's CPU for every /scale, s", name, fleet_.plane.cpuSeconds() - cpu);
      figures_.note("Load doubles everywhere to last /scale written, s", name, scaling);
      figures_.note("All scaled at once to last ReplicaSet written, s", name,
                    scaling + sendForEach(&Contest::resizeRequest));
      figures_.note("Control plane's CPU while all are scaled at once, s", name,
                    fleet_.plane.cpuSeconds() - cpu);
      fleet_.reset();
    }
  }

  void distribute(const Contender& contender) {
    for (int run = 0; settings_.distribute && isChosen(contender) && run < contender.runs; ++run) {
      std::optional<Running> process = contender.start();
      // It has started once it has been idle for a while.
      for (double cpu = -1; process->cpuSeconds() - std::exchange(cpu, process->cpuSeconds()) > 0.05;)
        testing::sleepFor(3s);
      measureSingleScales(contender.name, [](std::size_t) {});

      const k8s::Version since = fleet_.recorder->awaitQuiet();
      const double planeCpu = fleet_.plane.cpuSeconds();
      const double ownCpu = process->cpuSeconds();
      const Instant start = std::chrono::steady_clock::now();
      sendForEach(&Contest::scaleRequest);
      figures_.note("All scaled at once to last ReplicaSet written, s", contender.name,
                    percentile(awaitResizes(since, false, settings_.rollouts, start), 1));
      figures_.note("Control plane's CPU while all are scaled at once, s", contender.name,
                    fleet_.plane.cpuSeconds() - planeCpu);
      figures_.note("Its own CPU while all are scaled at once, s", contender.name,
                    process->cpuSeconds() - ownCpu);
      measureMemory("distributing", contender.name, *process, run + 1 == contender.runs);
      process.reset();
      fleet_.reset();
    }
  }

  const Settings& settings_;
  BenchmarkFleet& fleet_;
  Figures& figures_;
  double idleRequestsPerMinute_ = 0;
};

}  // namespace

void measureControllers(const Settings& settings, const std::string& argo, BenchmarkFleet& fleet,
                        Figures& figures) {
  Contest(settings, fleet, figures).run(argo);
}

}  // namespace rollscale::benchmark
