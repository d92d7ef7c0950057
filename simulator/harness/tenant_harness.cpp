#include "simulator/harness/tenant_harness.h"

#include <boost/json/parse.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "reconciler/operator.h"
#include "simulator/harness/tenant_referee.h"
#include "simulator/world/simulated_cluster.h"

namespace rollscale::harness {
namespace {

using namespace std::chrono_literals;
using Loss = TenantScript::Loss;
using Episodes = std::vector<Episode>;  // tenant by tenant, for each load

constexpr Duration kScrape = 15s;
// Longer than the rate policies' period.
constexpr Duration kRest = 75s;
constexpr Duration kLongestEpisode = 30min;
// More than the requests that may be in flight.
constexpr int kNeighbours = 17;
// Divisible by every count, so that each pod's share is exact.
constexpr Count kCpuTarget = 840;

std::string rulesOf(int windowSeconds, int podsEachMinute) {
  return fmt::format(
      R"({{"stabilizationWindowSeconds":{},"policies":[{{"type":"Pods","value":{},"periodSeconds":60}}]}})",
      windowSeconds, podsEachMinute > 0 ? podsEachMinute : 100);
}

// The external metric is named after the namespace.
std::string specOf(const Tenant& tenant, const std::string& ns) {
  const std::string cpu = fmt::format(
      R"("metrics":[{{"type":"Resource","resource":{{"name":"cpu","target":{{"type":"AverageValue","averageValue":"{}m"}}}}}}],"calculation":"Kubernetes")",
      kCpuTarget);
  const std::string behavior = fmt::format(R"("behavior":{{"scaleDown":{},"scaleUp":{}}},)",
                                           rulesOf(tenant.windowSeconds, tenant.podsDownEachMinute),
                                           rulesOf(0, tenant.podsUpEachMinute));
  switch (tenant.kind) {
    case Tenant::Kind::Cpu: return behavior + cpu;
    case Tenant::Kind::Pools:
      return behavior + cpu + R"(,"pools":[{"name":"a"},{"name":"b","targetName":"other"}])";
    case Tenant::Kind::Queue: break;
  }
  return behavior +
         fmt::format(
             R"("metrics":[{{"type":"External","external":{{"metric":{{"name":"{}"}},"target":{{"type":"AverageValue","averageValue":"1"}}}}}}])",
             ns);
}

class TenantRun {
 public:
  TenantRun(const TenantScript& script, const Tamper& tamper)
      : script_(script),
        tamper_(tamper),
        clock_(Time(std::chrono::days(20000)), script.seed),
        cluster_(
            clock_, [](const sim::Stored&) { return 1s; }, true),
        timers_(clock_) {}

  Episodes play() {
    setUp();
    const k8s::Handle watching =
        cluster_.server.store.observe([this](const sim::Change& change) { onChange(change); });
    start();
    scrape();
    clock_.advance(kScrape);
    for (round_ = 1; round_ < script_.loads.size(); ++round_) playEpisode();
    return episodes_;
  }

 private:
  static std::string namespaceOf(std::size_t tenant) { return fmt::format("team{}", tenant); }
  [[nodiscard]] Count loadOf(std::size_t tenant, std::size_t round) const {
    return script_.loads[(tenant + round) % script_.loads.size()];
  }

  Count countOf(const std::string& ns) {
    Count count = 0;
    for (const auto& [key, deployment] : cluster_.server.store.all("deployments"))
      count += key.ns == ns ? deployment->fields()["spec"]["replicas"].integer().value_or(0) : 0;
    return count;
  }

  void createDeployment(const k8s::Key& key, const std::string& label, Count replicas) {
    cluster_.server.store.create(
        "deployments",
        boost::json::parse(fmt::format(
            R"({{"kind":"Deployment","metadata":{{"namespace":"{0}","name":"{1}"}},"spec":{{"replicas":{3},"selector":{{"matchLabels":{{"app":"{2}"}}}},)"
            R"("template":{{"metadata":{{"labels":{{"app":"{2}"}}}},"spec":{{"containers":[{{"name":"app"}}]}}}}}}}})",
            key.ns, key.name, label, replicas)),
        {.manager = "kubectl"});
  }

  void createAutoscaler(const k8s::Key& key, const std::string& spec) {
    cluster_.server.store.create(
        "autoscalers",
        boost::json::parse(
            fmt::format(R"({{"metadata":{{"namespace":"{0}","name":"{1}"}},"spec":{{"maxReplicas":20,{2},)"
                        R"("scaleTargetRef":{{"apiVersion":"apps/v1","kind":"Deployment","name":"{1}"}}}}}})",
                        key.ns, key.name, spec)),
        {.manager = "kubectl"});
  }

  void setUp() {
    for (std::size_t index = 0; index < script_.tenants.size(); ++index) {
      const k8s::Key key{.ns = namespaceOf(index), .name = "web"};
      const Count inOther = script_.tenants[index].kind == Tenant::Kind::Pools ? loadOf(index, 0) / 2 : 0;
      createDeployment(key, "web", loadOf(index, 0) - inOther);
      if (inOther > 0) createDeployment({.ns = key.ns, .name = "other"}, "other", inOther);
      createAutoscaler(key, specOf(script_.tenants[index], key.ns));
    }
    if (script_.neighbour == TenantScript::Neighbour::InvalidSelector) {
      // Within a namespace, its query would be merged with the tenant's.
      const k8s::Key key{.ns = namespaceOf(0), .name = "bad"};
      createDeployment(key, "feature/login", 0);
      createAutoscaler(key, specOf({}, key.ns));
    }
    for (int index = 0; script_.neighbour == TenantScript::Neighbour::SlowWebhook && index < kNeighbours;
         ++index) {
      const k8s::Key key{.ns = "slow", .name = fmt::format("web{}", index)};
      createDeployment(key, key.name, 1);
      createAutoscaler(key, R"("minReplicas":2)");
    }
    clock_.advance(10min);
  }

  void scrape() {
    scrapedAt_ = clock_.now();
    serveSamples();
  }

  // Samples follow the pods at once. Otherwise the HPA's arithmetic would depend on when a pass reads them.
  void serveSamples() {
    sim::MetricsServer& metrics = cluster_.server.metrics;
    const std::string stamp = k8s::formatTime(scrapedAt_);
    metrics.pods.clear();
    metrics.external.clear();
    for (std::size_t index = 0; index < script_.tenants.size(); ++index) {
      const std::string ns = namespaceOf(index);
      const Count load = loadOf(index, round_);
      if (script_.tenants[index].kind == Tenant::Kind::Queue) {
        metrics.external.push_back(
            {.metric = ns, .item = {.json = sim::metricValueJson({}, ns, 1000 * load, stamp)}});
        continue;
      }
      const sim::ObjectStore::Objects& pods = cluster_.server.store.all("pods");
      const Count each = kCpuTarget * load /
                         std::max<Count>(std::ranges::count(pods | std::views::keys, ns, &k8s::Key::ns), 1);
      for (const auto& [key, pod] : pods) {
        if (key.ns == ns)
          metrics.pods[key] = {.podLabels = pod->labels,
                               .json = sim::podMetricsJson(key, {}, "app", each, 0, stamp, 1s)};
      }
    }
  }

  void playEpisode() {
    const std::size_t first = episodes_.size();
    for (std::size_t index = 0; index < script_.tenants.size(); ++index)
      episodes_.push_back({.loadBefore = loadOf(index, round_ - 1), .load = loadOf(index, round_)});
    began_ = changedAt_ = clock_.now();
    downtime_ = downUntil_ > began_ ? downUntil_ - began_ : Duration();
    const auto isAtRest = [&] {
      for (std::size_t index = 0; index < script_.tenants.size(); ++index) {
        if (countOf(namespaceOf(index)) != episodes_[first + index].load) return false;
      }
      return clock_.now() >= changedAt_ + kRest;
    };
    while (!isAtRest() && clock_.now() < began_ + kLongestEpisode) {
      scrape();
      clock_.advance(kScrape);
    }
  }

  void onChange(const sim::Change& change) {
    const sim::Stored& object = change.object();
    if (object.plural == "pods") serveSamples();
    if (change.author.manager != names::kFieldManager || !object.key.ns.starts_with("team")) return;
    const bool scaled = object.plural == "deployments";
    if (object.plural == "autoscalercheckpoints") firstCheckpoints_.try_emplace(object.key, change.after);
    if (killAfter_ == (scaled ? Restart::When::AfterScaleWrite : Restart::When::AfterCheckpointWrite) &&
        (scaled || object.plural == "autoscalercheckpoints")) {
      killAfter_.reset();
      timers_.after({}, [this] { kill(); });
    }
    if (!scaled || episodes_.empty()) return;
    const std::size_t tenant = std::stoul(object.key.ns.substr(4));
    std::vector<CountChange>& changes = episodes_[episodes_.size() - script_.tenants.size() + tenant].changes;
    const Count count = countOf(object.key.ns);
    const Count step = object.fields()["spec"]["replicas"].integer().value_or(0) -
                       change.before->fields()["spec"]["replicas"].integer().value_or(0);
    changedAt_ = clock_.now();
    // The pools of one decision are written together.
    if (script_.tenants[tenant].kind == Tenant::Kind::Pools && !changes.empty() &&
        changedAt_ - began_ < changes.back().at + 1s) {
      changes.back().to = count;
    } else {
      changes.push_back(
          {.at = changedAt_ - began_, .from = count - step, .to = count, .downtime = downtime_});
    }
  }

  void start() {
    sim::Link& link = link_.emplace(cluster_.server, clock_, std::string(names::kFieldManager));
    link.faults.lostReplyRate = script_.loss == Loss::Replies ? 0.3 : 0;
    link.delayOf = [](const k8s::Request& request) {
      return request.method == k8s::Method::Patch &&
                     request.path.find("/slow/deployments/") != std::string::npos
                 ? Duration(1min)
                 : Duration();
    };
    tamper_(link);
    operator_.emplace(link, clock_, Options{});
    if (script_.restarts.empty()) return;
    timers_.after(nextRestart().uptime, [this] {
      if (nextRestart().when == Restart::When::AtOnce) {
        kill();
      } else {
        killAfter_ = nextRestart().when;
      }
    });
  }

  [[nodiscard]] const Restart& nextRestart() const {
    return script_.restarts[restarts_ % script_.restarts.size()];
  }

  void kill() {
    // A busy neighbour can part two pools' writes, and half a decision has nothing to be compared with.
    if (script_.neighbour == TenantScript::Neighbour::SlowWebhook && clock_.now() < changedAt_ + 500ms) {
      timers_.after(500ms, [this] { kill(); });
      return;
    }
    operator_.reset();
    link_.reset();
    // A write that neither a checkpoint nor status has recorded cannot be known of.
    if (restarts_ < script_.restarts.size() && clock_.now() > changedAt_ + 1s) spoilCheckpoints();
    const Duration downtime = nextRestart().downtime;
    ++restarts_;
    downtime_ += downtime;
    downUntil_ = clock_.now() + downtime;
    timers_.after(downtime, [this] { start(); });
  }

  void spoilCheckpoints() {
    sim::ObjectStore& store = cluster_.server.store;
    for (const auto& [key, checkpoint] : sim::ObjectStore::Objects(store.all("autoscalercheckpoints"))) {
      if (script_.loss == Loss::CheckpointsDeleted) store.erase(checkpoint, {});
      if (script_.loss == Loss::CheckpointsDamaged) store.patch(checkpoint, {{"memory", "{}"}}, {});
      if (script_.loss == Loss::CheckpointsOutdated && firstCheckpoints_.contains(key))
        store.load("autoscalercheckpoints", firstCheckpoints_.at(key)->value);
    }
  }

  const TenantScript& script_;
  const Tamper& tamper_;
  sim::VirtualClock clock_;
  sim::SimulatedCluster cluster_;
  std::optional<sim::Link> link_;
  std::optional<Operator> operator_;
  k8s::TimerGroup timers_;
  Episodes episodes_;
  std::map<k8s::Key, sim::StoredPointer> firstCheckpoints_;
  std::optional<Restart::When> killAfter_;
  std::size_t round_ = 0;
  std::size_t restarts_ = 0;
  Time scrapedAt_;
  Time began_;
  Time changedAt_;
  Time downUntil_;
  Duration downtime_{};
};

std::string describe(const Episode& episode) {
  std::string text = fmt::format("load {} to {}:", episode.loadBefore, episode.load);
  for (const CountChange& change : episode.changes)
    text += fmt::format(" {} at {} ms,", change.to, change.at.count());
  return text;
}

}  // namespace

Violation findViolation(const TenantScript& script, const Tamper& tamper) {
  const Episodes played = TenantRun(script, tamper).play();
  const Episodes undisturbed =
      script.loss == Loss::None
          ? TenantRun({.tenants = script.tenants, .loads = script.loads, .seed = script.seed},
                      [](sim::Link&) {})
                .play()
          : played;
  for (std::size_t index = 0; index < played.size(); ++index) {
    const std::size_t tenant = index % script.tenants.size();
    const Episode& episode = played[index];
    Tenant policies = script.tenants[tenant];
    // Without a checkpoint, growth gets the benefit of the doubt.
    if (script.loss != Loss::None && script.loss != Loss::Replies) policies.podsUpEachMinute = 0;
    Violation violation = checkPolicies(policies, episode);
    if (!violation) violation = checkSameDecisions(undisturbed[index], episode);
    if (!violation &&
        (episode.changes.empty() ? episode.loadBefore : episode.changes.back().to) != episode.load)
      violation = "the count never reached the need";
    if (violation)
      return fmt::format("tenant {}: {}\n  {}\n  undisturbed, {}", tenant, *violation, describe(episode),
                         describe(undisturbed[index]));
  }
  return std::nullopt;
}

}  // namespace rollscale::harness
