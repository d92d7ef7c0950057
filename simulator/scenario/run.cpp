#include "simulator/scenario/run.h"

#include <set>

#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/forecast_reasons.h"
#include "reconciler/autoscaler/pin_request.h"
#include "reconciler/operator.h"
#include "simulator/scenario/load_model.h"

namespace rollscale::sim {
namespace {

// The first revision is deployed this long beforehand, on top of its start-up time, so its pods are not new.
constexpr Duration kLeadIn = std::chrono::minutes(10);
constexpr Duration kLatestStart = autoscaling::kSyncPeriod - std::chrono::seconds(1);
constexpr std::int64_t kMaxFrames = 3000;

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

bool isOutage(const Event& event) {
  return std::holds_alternative<MetricsOutage>(event.action) ||
         std::holds_alternative<MemberOutage>(event.action);
}

class Player {
 public:
  Player(const Scenario& scenario, const Contender& contender, Path path)
      : scenario_(scenario),
        takesShortcuts_(path == Path::Short && std::ranges::none_of(scenario.events, isOutage)),
        autoscaler_(decodeAutoscaler(k8s::Field(contender.autoscaler))),
        yardstick_(scenario),
        clock_(scenario.start - kLeadIn - scenario.costs.at("").startUp),
        prometheus_(autoscaler_.policy, clock_, scenario.scrapeInterval),
        timers_(clock_) {
    outcome_.label = contender.label;
    addSite("");
    for (const pools::Pool& pool : autoscaler_.pools) {
      addSite(pool.cluster);
      placements_.push_back({.cluster = &sites_.at(pool.cluster).cluster,
                             .samples = &sites_.at(pool.cluster).samples,
                             .pool = pool.name,
                             .clusterName = pool.cluster,
                             .plural = pluralOf(autoscaler_.target.kind),
                             .key = {.ns = *autoscaler_.meta.ns, .name = pool.targetName}});
      outcome_.bands[pool.name] = yardstick_.bandOf({pool.cluster, pool.targetName});
    }
    for (auto& [name, site] : sites_) addKindsNamedBy(k8s::Field(contender.autoscaler), site.cluster.server);
    for (const Placement& placement : placements_) install(placement);
    sites_.at("").cluster.server.store.create("autoscalers", contender.autoscaler, {});
    clock_.advance(scenario_.start - clock_.now());
  }

  Outcome play(const Hooks& hooks) && {
    if (hooks.onStart) hooks.onStart(sites_.at("").cluster);
    LoadModel model(scenario_, placements_, autoscaler_.policy, prometheus_);
    PrometheusServers servers;
    for (const autoscaling::Metric& metric : autoscaler_.policy.metrics) {
      if (metric.query) servers[metric.query->server] = {.api = &prometheus_, .namespaces = {"*"}};
    }
    MemberClusters members;
    for (auto& [name, site] : sites_)
      members[name] = {.api = &site.link, .namespaces = {*autoscaler_.meta.ns}};
    members.erase("");
    // An autoscaler's cycle has nothing to do with that of the scrapes.
    std::optional<Operator> rollscale;
    const double phase = Chance(scenario_.seed).of("phase").uniform();
    timers_.after(std::chrono::floor<Duration>(phase * kLatestStart), [&] {
      rollscale.emplace(sites_.at("").link, clock_, options(), members, servers);
      rollscale->autoscalers().onReport([&](const Report& report) {
        note(report);
        if (hooks.onReport) hooks.onReport(elapsed(), report);
      });
    });
    for (const Event& event : scenario_.events) timers_.after(event.at, [this, &event] { perform(event); });

    const std::int64_t ticks = scenario_.duration / kTick;
    const std::int64_t stride = (ticks / kMaxFrames) + 1;
    Duration nextScrape{};
    for (std::int64_t tick = 0; tick <= ticks; ++tick) {
      if (tick > 0) clock_.advance(kTick);
      const double load = loadAt(scenario_.load, elapsed());
      if (model.regroup(clock_.now())) outline(model.groups());
      model.serve(load, previewLoad_, clock_.now(), kTick);
      if (elapsed() >= nextScrape) {
        model.scrape(clock_.now(), load);
        for (auto& [name, site] : sites_) {
          if (!takesShortcuts_) publish(site.samples, site.cluster.server.metrics);
        }
        nextScrape += scenario_.scrapeInterval;
      }
      measure(load, model.groups());
      if (tick < ticks && elapsed() >= scenario_.measureFrom) addToSummary(frame_);
      if (tick % stride == 0 || tick == ticks) {
        outcome_.frames.push_back(frame_);
      } else {
        keepPeaks(frame_, outcome_.frames.back());
      }
      if (hooks.onProgress && tick % 1000 == 0)
        hooks.onProgress(autoscaling::real(tick) / autoscaling::real(ticks));
    }
    return std::move(outcome_);
  }

 private:
  struct MemberSite {
    MemberSite(k8s::Clock& clock, PodController::StartUp startUp)
        : cluster(clock, std::move(startUp), true), link(cluster.server, clock, "rollscale") {}
    SimulatedCluster cluster;
    Link link;
    UsageSamples samples;
  };

  [[nodiscard]] Duration elapsed() const { return clock_.now() - scenario_.start; }

  [[nodiscard]] bool isStockHpa() const {
    return autoscaler_.policy.calculation == autoscaling::Calculation::Kubernetes;
  }

  void addSite(const std::string& name) {
    const auto [site, added] = sites_.try_emplace(name, clock_, [this](const Stored& owner) {
      return scenario_.costs.at(revisionNameOf(owner)).startUp;
    });
    if (!added) return;
    site->second.cluster.pods.numberPodsFrom((sites_.size() - 1) * 1'000'000'000);
    site->second.samples = {.ns = *autoscaler_.meta.ns, .window = scenario_.scrapeInterval};
    site->second.link.endsWatches = !takesShortcuts_;
    // No watch then needs to catch up, and a short log keeps the memory that is used in the processor's
    // cache.
    if (takesShortcuts_) site->second.cluster.server.store.logLength = 16;
  }

  Options options() {
    Options options{.followsScrapes = !isStockHpa(), .keepsRecords = false};
    if (takesShortcuts_) {
      options.usageApi = [this](Cluster& asker, const std::string& name) {
        return directlyFrom(sites_.at(name).samples, asker, sites_.at(name).link.faults.latency);
      };
    }
    return options;
  }

  void create(const Placement& placement, const std::string& kind, const std::string& name, bool asTemplate) {
    const FileObject* object = findObject(scenario_.objects, kind, {.ns = placement.key.ns, .name = name});
    if (!object) return;
    boost::json::value fresh = object->value;
    fresh.as_object().erase("status");
    fresh.as_object()["kind"] = kind;
    if (asTemplate && kind != "PodTemplate") fresh.at("spec").as_object()["replicas"] = 0;
    placement.cluster->server.store.create(pluralOf(kind), std::move(fresh), {.manager = "kubectl"});
  }

  void install(const Placement& placement) {
    create(placement, autoscaler_.target.kind, placement.key.name, false);
    const std::optional<RolloutView> view = placement.cluster->mirror.view(placement.key);
    if (!view) return;
    const RolloutRecord& record = *view->record;
    if (!record.spec.problem.empty())
      throw k8s::InputError("Rollout " + record.meta.name + ": " + record.spec.problem);
    if (const std::optional<WorkloadRef>& reference = record.workloadRef) {
      create(placement, reference->kind, reference->name, true);
      if (!placement.cluster->server.store.find(pluralOf(reference->kind),
                                                {.ns = placement.key.ns, .name = reference->name})) {
        throw k8s::InputError(fmt::format("Rollout {}: its workloadRef, {} {}, is not among the manifests",
                                          record.meta.name, reference->kind, reference->name));
      }
    }
    for (const std::string& service : {record.spec.servingService, record.spec.candidateService}) {
      placement.cluster->createService({.ns = placement.key.ns, .name = service});
    }
  }

  void setOutage(bool& flag, Duration length) {
    flag = true;
    ++outages_[&flag];
    timers_.after(length, [this, &flag] { flag = --outages_[&flag] > 0; });
  }

  void perform(const Event& event) {
    outcome_.timeline.push_back({.at = elapsed(), .label = event.verb, .text = event.description});
    for (const Placement& place : placements_) {
      SimulatedCluster& cluster = *place.cluster;
      std::visit(
          Overloaded{
              [&](const Deploy& deploy) { cluster.deploy(place.key, deploy.revision, place.plural); },
              [&](RolloutCommand command) { cluster.command(place.key, command); },
              [&](const SetPaused& set) {
                cluster.patch(place.plural, place.key, {{"spec", {{"paused", set.paused}}}});
              },
              [&](const SetReplicas& set) {
                cluster.patch(
                    place.plural, place.key,
                    {{"spec", {{"replicas", set.replicas ? boost::json::value(*set.replicas) : nullptr}}}},
                    "argocd-controller");
              },
              [&](const SetPreviewLoad& set) { previewLoad_ = set.requests; },
              [&](SetPin set) {
                if (set.pin) set.pin->until = clock_.now() + set.length;
                sites_.at("").cluster.server.handle(pinRequest(autoscaler_.meta.key(), set.pin), "kubectl");
              },
              [&](const MetricsOutage& outage) {
                setOutage(cluster.server.metrics.down, outage.length);
                setOutage(prometheus_.down, outage.length);
              },
              [&](const MemberOutage& outage) {
                if (!sites_.contains(outage.cluster)) return;
                setOutage(sites_.at(outage.cluster).link.faults.unreachable, outage.length);
                sites_.at(outage.cluster).link.cutWatches();
              }},
          event.action);
    }
  }

  void note(const Report& report) {
    std::set<std::string> troubles;
    for (const AutoscalerCondition& condition : report.conditions) {
      if (!isTrouble(condition)) continue;
      troubles.insert(condition.reason);
      if (!troubles_.contains(condition.reason))
        outcome_.timeline.push_back(
            {.at = elapsed(), .label = "trouble", .text = condition.reason + ": " + condition.message});
    }
    troubles_ = std::move(troubles);
    if (report.forecast) noteForecast(*report.forecast);
    if (report.bounds && isOverrideNews(std::exchange(bounds_, *report.bounds), *report.bounds))
      outcome_.timeline.push_back(
          {.at = elapsed(), .label = "bounds", .text = "the bounds are " + describe(bounds_)});
    for (const Report::Pool& pool : report.pools) {
      if (pool.current == pool.desired || report.current != report.desired) continue;
      outcome_.timeline.push_back({.at = elapsed(),
                                   .text = fmt::format("pool {} goes from {} to {}: {}", pool.name,
                                                       pool.current, pool.desired, pool.reason)});
    }
    if (!report.current || report.current == report.desired || report.deferred) return;
    const int direction = report.desired > *report.current ? 1 : -1;
    if (std::exchange(direction_, direction) == -direction && elapsed() >= scenario_.measureFrom)
      ++outcome_.summary.directionChanges;
    outcome_.timeline.push_back(
        {.at = elapsed(), .text = report.summary, .from = report.current, .to = report.desired});
  }

  void noteForecast(const forecast::Advice& advice) {
    frame_.forecast = advice.expected;
    frame_.needed = advice.actual;
    if (std::exchange(forecastState_, advice.state) != advice.state)
      outcome_.timeline.push_back(
          {.at = elapsed(), .label = "forecast", .text = describeStanding(advice, autoscaler_.forecast)});
  }

  // The part of a frame that changes only with the cluster.
  void outline(const std::vector<Group>& groups) {
    frame_.groups.clear();
    frame_.replicas = 0;
    gauges_.clear();
    for (const Group& group : groups) {
      const Placement& place = *group.placement;
      gauges_.push_back(yardstick_.gaugeFor({place.clusterName, place.key.name}, group.set->requests));
      frame_.groups.push_back(
          {.name = (placements_.size() > 1 ? place.pool + "/" : "") + group.set->owner->key.name,
           .pool = place.pool,
           .role = group.role,
           .pods = std::ssize(group.set->pods),
           .ready = group.ready,
           .trafficShare = group.trafficShare});
    }
    for (const Placement& place : placements_) {
      frame_.replicas += place.cluster->server.store.find(place.plural, place.key)
                             ->fields()["spec"]["replicas"]
                             .integer()
                             .value_or(1);
    }
  }

  void measure(double load, const std::vector<Group>& groups) {
    frame_.at = elapsed();
    frame_.load = load;
    frame_.overloaded =
        load > 0 && std::ranges::none_of(groups, [](const Group& group) { return group.trafficShare > 0; });
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const Group& group = groups[index];
      if (group.ready > 0) frame_.groups[index].ratio = gauges_[index].ratioOf(group.used);
      frame_.overloaded |= group.trafficShare > 0 && gauges_[index].isOverloaded(group.used);
    }
  }

  void addToSummary(const Frame& frame) {
    Summary& summary = outcome_.summary;
    summary.peakPods = std::max(summary.peakPods, frame.pods());
    summary.podHours += autoscaling::real(frame.pods()) * autoscaling::real(kTick.count()) / 3.6e6;
    if (frame.overloaded) summary.overloaded += kTick;
  }

  const Scenario& scenario_;
  bool takesShortcuts_;
  AutoscalerRecord autoscaler_;
  Yardstick yardstick_;
  VirtualClock clock_;
  PrometheusModel prometheus_;
  std::map<std::string, MemberSite> sites_;
  std::vector<Placement> placements_;
  k8s::TimerGroup timers_;
  std::map<const bool*, int> outages_;  // how many cover each flag now
  double previewLoad_ = 0;
  std::set<std::string> troubles_;
  BoundsStatus bounds_;
  forecast::Advice::State forecastState_ = forecast::Advice::State::Recalling;
  int direction_ = 0;
  Frame frame_;                // of the present tick
  std::vector<Gauge> gauges_;  // parallel to its groups
  Outcome outcome_;
};

}  // namespace

Outcome play(const Scenario& scenario, const Contender& contender, const Hooks& hooks, Path path) {
  return Player(scenario, contender, path).play(hooks);
}

}  // namespace rollscale::sim
