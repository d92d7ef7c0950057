#include "simulator/scenario/sketch.h"

#include <deque>

#include "reconciler/autoscaler/step.h"
#include "reconciler/names.h"
#include "simulator/scenario/load_model.h"

namespace rollscale::sim {
namespace {

using autoscaling::real;

// rollscale decides this long after a scrape, on average. The HPA's own cycle drifts past the scrapes.
constexpr Duration kReactionToScrape{130};
constexpr Duration kStockPeriod = autoscaling::kSyncPeriod + Duration(20);

k8s::Field objectNamed(const Scenario& scenario, const std::string& kind, const k8s::Key& key) {
  const FileObject* object = findObject(scenario.objects, kind, key);
  if (!object) throw k8s::InputError(fmt::format("{} {} is not among the manifests", kind, key.name));
  return k8s::Field(object->value);
}

autoscaling::Requests requestsOf(const Scenario& scenario, const k8s::Field& workload) {
  const k8s::Field reference = workload["spec"]["workloadRef"];
  if (!reference) return decodeRequests(workload["spec"]["template"]["spec"]);
  const std::string kind = reference["kind"].text();
  const k8s::Field holder = objectNamed(
      scenario, kind, {.ns = workload["metadata"]["namespace"].text(), .name = reference["name"].text()});
  return decodeRequests((kind == "PodTemplate" ? holder : holder["spec"])["template"]["spec"]);
}

double mostRequestsWithin(const Gauge& gauge, const PodCosts& costs) {
  if (gauge.isOverloaded(useOf(costs, 0, {}))) throw k8s::InputError("a pod is overloaded even with no load");
  if (!gauge.isOverloaded(useOf(costs, kMaxLoad, {})))
    throw k8s::InputError("no load overloads a pod; set pods.cpuPerRequest");
  double low = 0;
  double high = kMaxLoad;
  for (int halving = 0; halving < 100; ++halving) {
    const double middle = (low + high) / 2;
    (gauge.isOverloaded(useOf(costs, middle, {})) ? high : low) = middle;
  }
  return low;
}

}  // namespace

class Sketch::Play {
 public:
  Play(const Sketch& sketch, const boost::json::value& autoscaler) : sketch_(sketch), costs_(sketch.costs_) {
    AutoscalerRecord record = decodeAutoscaler(k8s::Field(autoscaler));
    if (record.fault) throw k8s::FieldError(*record.fault);
    isStock_ = record.policy.calculation == autoscaling::Calculation::Kubernetes;
    restateAsTotals(record.policy);
    autoscaler_ = std::make_shared<const AutoscalerRecord>(std::move(record));
    observation_.scales = {{.manager = std::string(names::kFieldManager)}};
    autoscaling::Workload& workload = observation_.members.emplace_back().workload;
    workload.readings.assign(sources_.size(), {.source = {.scope = autoscaling::Scope::Workload,
                                                          .longestLag = autoscaling::kLongestLag}});
    // One pod, to show the forecast how long a start takes.
    workload.pods = {{.state = {.started = Time(),
                                .readyChanged = Time() + costs_.startUp,
                                .phase = autoscaling::PodState::Phase::Running,
                                .ready = autoscaling::PodState::Ready::True},
                      .requests = &sketch.requests_}};
    memory_.tracks.resize(1);
  }

  Cost run(Duration from, Duration until, Duration giveUpAt) {
    const Duration interval = sketch_.scenario_.scrapeInterval;
    const Duration begin = runUpTo(from, *autoscaler_);
    // No policy is charged for the count that a manifest happens to have.
    ready_ = std::max<Count>(
        autoscaling::roundUp(meanLoad(begin / kTick, 1) * std::ranges::max(sketch_.headrooms_) /
                             sketch_.mostRequestsPerPod_),
        1);
    Duration nextScrape = begin;
    Duration nextPass = begin + kReactionToScrape;
    Count podTicks = 0;
    Cost cost;
    for (Duration at = begin; at < until && cost.overloaded <= giveUpAt; at += kTick) {
      for (; nextPass <= at; nextPass += isStock_ ? kStockPeriod : autoscaling::kSyncPeriod) decide(nextPass);
      age(at);
      const std::int64_t tick = at / kTick;
      if (at >= nextScrape) {
        scrape(at, tick, static_cast<std::size_t>(nextScrape / interval));
        nextScrape += interval;
      }
      if (at < from) continue;
      podTicks += size();
      if (meanLoad(tick, 1) > real(ready_) * sketch_.mostRequestsPerPod_) cost.overloaded += kTick;
    }
    cost.podHours = real(podTicks) * minutesIn(kTick) / 60;
    return cost;
  }

 private:
  struct Source {
    double PodUse::* field = nullptr;
    std::int64_t ticks = 1;  // that one sample is the mean of
    bool isPerPod = false;
  };
  // Pods that were made together.
  struct Batch {
    Duration created{};
    Count pods = 0;
  };

  // The forecast must still find the metric that it would have taken.
  void restateAsTotals(autoscaling::Policy& policy) {
    std::vector<autoscaling::Metric> metrics = policy.metrics;
    std::swap(metrics[0], metrics[forecast::metricToForecast(policy).value_or(0)]);
    for (autoscaling::Metric& metric : metrics) {
      const Duration window =
          std::max(sketch_.scenario_.scrapeInterval, metric.query ? metric.query->window : Duration());
      sources_.push_back({.field = PodUse::of(metric),
                          .ticks = std::max<std::int64_t>(window / kTick, 1),
                          .isPerPod = metric.isPerPod()});
      metric = {.source = autoscaling::Source::External,
                .name = std::to_string(sources_.size()),
                .type = autoscaling::TargetType::AverageValue,
                .target = std::max<autoscaling::Milli>(
                    std::llround(allowanceOf(sketch_.requests_, metric, policy)), 1)};
    }
    policy.metrics = std::move(metrics);
    // On fresh totals and at rest, both calculations give the same, and this one is quicker.
    policy.calculation = autoscaling::Calculation::Kubernetes;
  }

  [[nodiscard]] Count size() const { return ready_ + starting_; }

  // Over the ticks that end with this one.
  [[nodiscard]] double meanLoad(std::int64_t tick, std::int64_t ticks) const {
    const auto end = sketch_.loadSoFar_.begin() + tick + 1;
    ticks = std::min(ticks, tick + 1);
    return (*end - *(end - ticks)) / real(ticks);
  }

  void age(Duration at) {
    for (; !unready_.empty() && unready_.front().created + costs_.startUp <= at; unready_.pop_front()) {
      ready_ += unready_.front().pods;
      starting_ -= unready_.front().pods;
      if (isStock_ && costs_.warmUpCpu > 0) warming_.push_back(unready_.front());
    }
    while (!warming_.empty() && warming_.front().created + costs_.warmUp < at) warming_.pop_front();
  }

  // Only the stock calculation takes warm-up for demand.
  void scrape(Duration at, std::int64_t tick, std::size_t number) {
    const double pods = real(std::max<Count>(ready_, 1));
    const double noise = std::max(1 + (autoscaling::square(costs_.noise) / 2) +
                                      (costs_.noise / std::sqrt(pods) * sketch_.luck_[number]),
                                  0.0);
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      const Source& source = sources_[index];
      double total = pods * useOf(costs_, meanLoad(tick, source.ticks) / pods, {}).*source.field;
      if (source.field == &PodUse::cpu) {
        for (const Batch& batch : warming_)
          total +=
              real(batch.pods) * warmUpCpuOf(costs_, at - batch.created, sketch_.scenario_.scrapeInterval);
        total *= noise;
      }
      // As a total, the cost of idle pods would look like demand, and keep them awake.
      if (source.isPerPod &&
          (ready_ == 0 || (autoscaler_->policy.minReplicas == 0 && meanLoad(tick, source.ticks) == 0)))
        total = 0;
      observation_.members[0].workload.readings[index].total = {
          .value = static_cast<autoscaling::Milli>(std::min(total, 9e18)),
          .at = sketch_.scenario_.start + at};
    }
  }

  void decide(Duration at) {
    const Time now = sketch_.scenario_.start + at;
    autoscaling::Workload& workload = observation_.members[0].workload;
    observation_.scales[0].replicas = workload.replicas = workload.statusReplicas = size();
    ++observation_.scales[0].version;
    AutoscalerStep step = stepAutoscaler(autoscaler_, std::move(observation_), std::move(memory_), now);
    observation_ = std::move(step.reasoning.observation);
    memory_ = std::move(step.memory);
    const auto* apply = std::get_if<ApplyDecision>(&step.effect);
    if (!apply || apply->writes.empty()) return;
    recordReply(*autoscaler_, apply->writes[0], {.status = 200}, memory_, now);
    resize(apply->writes[0].to, at);
  }

  // The newest go first.
  void resize(Count wanted, Duration at) {
    if (wanted > size()) {
      starting_ += unready_.emplace_back(Batch{.created = at, .pods = wanted - size()}).pods;
      return;
    }
    const auto take = [](Count most, std::deque<Batch>& batches) {
      Count taken = 0;
      while (taken < most && !batches.empty()) {
        const Count part = std::min(most - taken, batches.back().pods);
        taken += part;
        batches.back().pods -= part;
        if (batches.back().pods == 0) batches.pop_back();
      }
      return taken;
    };
    starting_ -= take(size() - wanted, unready_);
    take(size() - wanted, warming_);
    ready_ = wanted - starting_;
  }

  const Sketch& sketch_;
  const PodCosts& costs_;
  AutoscalerPointer autoscaler_;
  bool isStock_ = false;
  std::vector<Source> sources_;  // parallel to the restated metrics
  Observation observation_;
  AutoscalerMemory memory_;
  Count ready_ = 0;
  Count starting_ = 0;
  std::deque<Batch> unready_;
  std::deque<Batch> warming_;
};

Duration runUpTo(Duration from, const AutoscalerRecord& autoscaler) {
  constexpr Duration kLongestMemory = std::chrono::hours(6);
  if (autoscaler.forecast == forecast::Mode::Act || from < kLongestMemory) return {};
  return std::chrono::floor<std::chrono::minutes>(from - kLongestMemory);
}

Sketch::Sketch(const Scenario& scenario, const Contender& present)
    : scenario_(scenario), costs_(scenario.costs.at("")) {
  const AutoscalerRecord record = decodeAutoscaler(k8s::Field(present.autoscaler));
  const autoscaling::Policy& policy = record.policy;
  if (record.hasPools())
    throw k8s::InputError("it has pools; give the policy for one workload with all the load");
  const k8s::Field workload =
      objectNamed(scenario, record.target.kind, {.ns = *record.meta.ns, .name = record.target.name});
  requests_ = requestsOf(scenario, workload);
  for (const autoscaling::Metric& metric : policy.metrics) {
    if (metric.type == autoscaling::TargetType::Value)
      throw k8s::InputError("the Value target of " + metric.name +
                            " does not say how many pods a load needs");
    if (allowanceOf(requests_, metric, policy) == 0)
      throw k8s::InputError("the pods request no " + metric.name);
  }
  mostRequestsPerPod_ =
      mostRequestsWithin(Yardstick(scenario).gaugeFor({"", record.target.name}, requests_), costs_);
  for (const autoscaling::Metric& metric : policy.metrics)
    headrooms_.push_back(useOf(costs_, mostRequestsPerPod_, {}).*PodUse::of(metric) /
                         allowanceOf(requests_, metric, policy));

  loadSoFar_ = {0};
  for (Duration at{}; at <= scenario.duration; at += kTick)
    loadSoFar_.push_back(loadSoFar_.back() + loadAt(scenario.load, at));
  const Chance chance = Chance(scenario.seed).of("sketch");
  for (Duration at{}; at <= scenario.duration; at += scenario.scrapeInterval)
    luck_.push_back(static_cast<float>(std::log(chance.of(luck_.size()).logNormal(1))));
}

Cost Sketch::costOf(const boost::json::value& autoscaler, Duration from, Duration until,
                    Duration giveUpAt) const {
  return Play(*this, autoscaler).run(from, until, giveUpAt);
}

Count Sketch::podsEnoughFor(double share, Duration until) const {
  std::vector<double> loads;
  for (std::size_t tick = 0; std::ssize(loads) < until / kTick; ++tick)
    loads.push_back(loadSoFar_[tick + 1] - loadSoFar_[tick]);
  const auto quantile = loads.begin() + std::llround(share * real(std::ssize(loads) - 1));
  std::ranges::nth_element(loads, quantile);
  return autoscaling::roundUp(*quantile / mostRequestsPerPod_);
}

}  // namespace rollscale::sim
