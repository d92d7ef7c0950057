#include "strategies/autoscaling/rollout_aware.h"

#include <algorithm>
#include <utility>

namespace rollscale::autoscaling {
namespace {

constexpr double kTrialGrowth = 2;
// More pods helped if at least this much of the busiest pod's load thinned out with its traffic.
constexpr double kResponsivePart = 2.0 / 3;
constexpr double kTellingDilution = 0.8;
// The whole load is inferred, not measured, so it must clear the tolerance by this much more.
constexpr double kInferenceMargin = 0.03;
// Keeps a product such as 1.2 × 10 from being rounded up to 13.
constexpr double kRoundingSlack = 1e-9;

// One revision that receives traffic and whose size follows the count.
struct Serving {
  const Revision* revision = nullptr;
  Measurement pods;
  bool allSampled = false;  // no pod takes traffic unseen
  double ratio = 0;
  double share = 0;        // as recorded
  double recentShare = 0;  // the most that it may still be receiving

  [[nodiscard]] double count() const { return real(pods.measured.pods); }
  [[nodiscard]] double load() const { return ratio * count(); }
  [[nodiscard]] bool isComplete() const {
    return pods.missing.pods == 0 && pods.unready.pods == 0 && count() > 0;
  }
};

void learn(LoadHistory& history, Count pods, double load) {
  if (history.pods > 0 && pods > history.pods) {
    history.weightedRise += (load - history.load) * real(pods - history.pods);
    history.weight += real(pods - history.pods) * real(pods - history.pods);
  }
  if (pods == history.pods && history.load > 0) history.trend = {history.trend[1], (load / history.load) - 1};
  history.pods = pods;
  history.load = load;
}

// A steady climb is followed for as long as pods take to start. A jump has happened, and is not followed.
double lookAhead(const LoadHistory& history) {
  constexpr double kSteepestRamp = 0.1;
  constexpr double kPassesAhead = 4;
  constexpr double kMostAhead = 0.15;
  const auto [slower, faster] = std::ranges::minmax(history.trend);
  return faster > kSteepestRamp ? 1 : 1 + std::clamp(slower * kPassesAhead, 0.0, kMostAhead);
}

class ReleaseJudge {
 public:
  ReleaseJudge(const Policy& policy, std::size_t metricIndex, const Workload& workload, ReleaseMemory& memory,
               Time now)
      : policy_(policy),
        metric_(policy.metrics.at(metricIndex)),
        workload_(workload),
        memory_(memory.metrics.at(metricIndex)),
        replicas_(real(workload.replicas)),
        settling_(memory.traffic.isSettling(now)) {
    measureRevisions(workload.readings.at(metricIndex), memory.traffic, now);
  }

  Proposal propose() && {
    if (proposal_.failure.empty() && proposal_.measured.pods == 0 && !settling_) {
      proposal_.failure = "no ready pod with traffic has a usable sample";
    }
    if (!proposal_.failure.empty()) return std::move(proposal_);
    proposal_.level = levelOf(proposal_.measured, metric_);
    proposal_.ratio = ratioOf(proposal_.measured, metric_);
    proposal_.replicas = workload_.replicas;
    proposal_.basis = settling_ ? Basis::TrafficSettling : Basis::ReleaseSteady;
    estimateIdle();
    followStable();
    if (!raise() && !settling_) lower();
    return std::move(proposal_);
  }

 private:
  void measureRevisions(const Reading& reading, const TrafficHistory& traffic, Time now) {
    std::vector<Serving> all;
    double measuredPods = 0;
    for (const Revision& revision : workload_.revisions) {
      Measurement pods = measure(policy_, metric_, workload_.pods, reading, now,
                                 {.revision = revision.hash, .sampledAfter = traffic.switchedAt()});
      const double ratio = ratioOf(pods.measured, metric_);
      const bool allSampled =
          pods.measured.pods >= std::ranges::count_if(workload_.pods, [&](const Pod& pod) {
            return pod.revision == revision.hash && pod.state.isServing() && !pod.state.deleting;
          });
      measuredPods +=
          all
              .emplace_back(Serving{
                  .revision = &revision, .pods = std::move(pods), .allSampled = allSampled, .ratio = ratio})
              .count();
    }
    for (Serving& each : all) {
      const Revision& revision = *each.revision;
      each.share = revision.trafficShare.value_or(each.count() / std::max(measuredPods, 1.0));
      each.recentShare = revision.trafficShare ? traffic.largestRecentShare(revision) : each.share;
      const bool counted = !revision.pinned && (each.recentShare > 0 || !revision.trafficShare);
      proposal_.revisions.push_back({.name = revision.name,
                                     .pods = each.pods.measured.pods,
                                     .trafficShare = each.share,
                                     .level = levelOf(each.pods.measured, metric_),
                                     .counted = counted});
      if (!counted) continue;
      // A canary that lacks a request must not stop stable from growing. Being unmeasured, it stops any
      // shrinking.
      if (!each.pods.failure.empty() && revision.onTrial) {
        unmeasured_ = true;
        continue;
      }
      if (proposal_.failure.empty()) proposal_.failure = each.pods.failure;
      proposal_.measured = proposal_.measured + each.pods.measured;
      proposal_.omitted.insert(proposal_.omitted.end(), each.pods.omitted.begin(), each.pods.omitted.end());
      serving_.push_back(std::move(each));
    }
  }

  [[nodiscard]] bool isComplete() const {
    return !unmeasured_ && !serving_.empty() && std::ranges::all_of(serving_, &Serving::isComplete);
  }

  // Until it is learned, take the lightest pod's whole load to be idle: that never invents demand.
  // Memory stays there, since it does not move with traffic.
  void estimateIdle() {
    double lightest = HUGE_VAL;
    for (const Serving& each : serving_) {
      load_ += each.load();
      if (each.count() > 0) lightest = std::min(lightest, std::max(each.ratio, 0.0));
    }
    LoadHistory& estimate = memory_.history;
    if (std::ranges::all_of(serving_, &Serving::allSampled)) learn(estimate, proposal_.measured.pods, load_);
    idleLearned_ = estimate.weight > 0 && !(metric_.isResource() && metric_.name == "memory");
    idle_ = proposal_.measured.pods == 0 ? 0 : lightest;
    if (idleLearned_) idle_ = std::clamp(estimate.weightedRise / estimate.weight, 0.0, idle_);
  }

  void followStable() {
    StableTrend& trend = memory_.trend;
    growthBefore_ = trend.growth;
    const auto stable =
        std::ranges::find_if(serving_, [](const Serving& each) { return !each.revision->onTrial; });
    if (stable == serving_.end() || !stable->allSampled || stable->recentShare == 0) return;
    if (trend.pods == stable->pods.measured.pods && trend.share == stable->recentShare) {
      const double growth = (stable->load() - trend.load) / trend.share;
      // While traffic is leaving stable, a fall in its load says nothing about the whole.
      trend.growth += settling_ ? std::max(growth, 0.0) : growth;
    }
    trend = {.pods = stable->pods.measured.pods,
             .share = stable->recentShare,
             .load = stable->load(),
             .growth = trend.growth};
  }

  // Its ratio times the count, less whatever is due to pods that it is short of for now.
  [[nodiscard]] double need(const Serving& each) const {
    const double part = std::max(each.recentShare, real(each.revision->plannedSize) / replicas_);
    return part > 0 ? each.ratio * std::min(replicas_, each.count() / part) : 0;
  }

  [[nodiscard]] double wholeLoad() const {
    return load_ - (idle_ * std::max(real(proposal_.measured.pods) - replicas_, 0.0));
  }

  // Added pods bring idle load of their own, which would otherwise take a second round to notice.
  [[nodiscard]] double withHeadroom(double need) const {
    return need + (idleLearned_ ? std::min(idle_, 0.5) * (need - replicas_) : 0);
  }

  bool raise() {
    const double high = toleranceOf(policy_).high;
    const double ahead = lookAhead(memory_.history);
    const Serving* canary = nullptr;
    double trusted = 0;
    double suspect = 0;
    for (const Serving& each : serving_) {
      if (each.revision->onTrial) canary = &each;
      const double now = need(each);
      if (!each.revision->onTrial && now / replicas_ > high + kRoundingSlack)
        trusted = std::max(trusted, withHeadroom(now));
      // The trend may be the canary's doing, so all that rests on it is on trial too.
      if (now * ahead / replicas_ > high + kRoundingSlack)
        suspect = std::max(suspect, withHeadroom(now * ahead));
    }
    Basis basis = Basis::BusiestRevision;
    if (const double whole = wholeLoad() * ahead; whole / replicas_ > high + kInferenceMargin) {
      if (withHeadroom(whole) > std::max(trusted, suspect)) basis = Basis::WholeLoad;
      suspect = std::max(suspect, withHeadroom(whole));
    }
    if (canary) {
      const double limit = trialLimit(*canary, suspect > trusted);
      if (suspect > limit && suspect > trusted) {
        suspect = std::max(limit, replicas_);
        if (suspect > trusted) basis = Basis::TrialLimit;
        const bool tried =
            replicas_ >= std::floor(limit) && canary->count() >= real(canary->revision->plannedSize);
        if (tried) proposal_.unresponsiveRevision = canary->revision->name;
      }
    }
    if (trusted == 0 && suspect == 0) return false;
    proposal_.basis = basis;
    proposal_.replicas = roundUp(std::max(trusted, suspect) - kRoundingSlack);
    return true;
  }

  // How far the canary's word alone may take the count: twice what it was, with the growth that stable has
  // seen.
  double trialLimit(const Serving& canary, bool asking) {
    std::optional<Trial>& trial = memory_.trial;
    if (canary.count() == 0) return trial ? kTrialGrowth * real(trial->replicas) : HUGE_VAL;
    const double trafficPerPod = canary.recentShare / canary.count();
    if (trial && trafficPerPod > kTellingDilution * trial->trafficPerPod) {
      trial->busiestPod = std::max(trial->busiestPod, canary.pods.peak);
    } else if (trial && canary.isComplete()) {
      const double expected = 1 - (kResponsivePart * (1 - (trafficPerPod / trial->trafficPerPod)));
      if (real(canary.pods.peak) <= expected * real(trial->busiestPod)) trial.reset();
    }
    if (!trial && asking) {
      trial = {.replicas = workload_.replicas,
               .trafficPerPod = trafficPerPod,
               .busiestPod = canary.pods.peak,
               .growthBefore = growthBefore_};
    }
    if (!trial) return HUGE_VAL;
    const double vouched = std::max(memory_.trend.growth - trial->growthBefore, 0.0);
    return std::floor(kTrialGrowth * (real(trial->replicas) + vouched));
  }

  // Each revision must be able to carry all the traffic on the smaller count, for a promotion or an abort.
  void lower() {
    const bool stableIsBlind =
        std::ranges::none_of(serving_, [](const Serving& each) { return !each.revision->onTrial; });
    if (!isComplete() || stableIsBlind) return;
    double most = 0;
    for (const Serving& each : serving_) {
      const Tally& pods = each.pods.measured;
      const Sum atTarget = metric_.type == TargetType::Utilization ? pods.request * metric_.target / 100
                                                                   : Sum{pods.pods} * metric_.target;
      const double ratio = static_cast<double>(pods.usage) / static_cast<double>(std::max<Sum>(atTarget, 1));
      most = std::max(most, ratio * std::max(replicas_, each.count() / each.share));
    }
    if (most / replicas_ >= toleranceOf(policy_).low - kRoundingSlack) return;
    proposal_.basis = Basis::AllRevisionsLight;
    proposal_.replicas = roundUp(most);
  }

  const Policy& policy_;
  const Metric& metric_;
  const Workload& workload_;
  MetricMemory& memory_;
  double replicas_;
  bool settling_;
  bool unmeasured_ = false;
  std::vector<Serving> serving_;
  Proposal proposal_;
  double load_ = 0;
  double growthBefore_ = 0;
  double idle_ = 0;
  bool idleLearned_ = false;
};

}  // namespace

void observeRelease(const std::vector<Revision>& revisions, ReleaseMemory& memory, Time now) {
  memory.traffic.observe(revisions, now);
  const auto canary = std::ranges::find(revisions, true, &Revision::onTrial);
  const std::string hash = canary == revisions.end() ? "" : canary->hash;
  if (std::exchange(memory.canary, hash) == hash) return;
  for (MetricMemory& metric : memory.metrics) metric.trial.reset();
}

bool isReleasing(const Policy& policy, const Workload& workload, const ReleaseMemory& memory, Time now) {
  return policy.calculation == Calculation::RolloutAware && workload.replicas > 0 &&
         !workload.revisions.empty() &&
         (workload.revisions.size() > 1 || workload.revisions[0].onTrial || memory.traffic.isSettling(now));
}

Proposal proposeForWholeWorkload(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                                 Time now) {
  const Requests none;
  const Pod serving{.state = {.phase = PodState::Phase::Running, .ready = PodState::Ready::True},
                    .requests = &none};
  const Count ready =
      std::ranges::count_if(workload.pods, [](const Pod& pod) { return pod.state.isServing(); });
  const Workload atRest{
      .replicas = workload.replicas,
      .statusReplicas = workload.replicas,
      .pods = std::vector(static_cast<std::size_t>(std::min(ready, workload.replicas)), serving),
      .readings = workload.readings};
  Proposal proposal = proposeAsKubernetes(policy, metricIndex, atRest, now);
  // A Value target multiplies ready pods, and a release may be short of them for reasons of its own.
  if (ready < workload.replicas && policy.metrics.at(metricIndex).type == TargetType::Value) {
    proposal.replicas = std::max(proposal.replicas, workload.replicas);
  }
  return proposal;
}

Proposal propose(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                 ReleaseMemory& memory, Time now) {
  memory.metrics.resize(policy.metrics.size());
  const bool perPod = policy.metrics.at(metricIndex).isPerPod();
  if (!isReleasing(policy, workload, memory, now) || !workload.readings.at(metricIndex).failure.empty()) {
    Proposal proposal = proposeAsKubernetes(policy, metricIndex, workload, now);
    if (proposal.failure.empty() && proposal.omitted.empty()) {
      const Count pods = proposal.measured.pods;
      memory.metrics[metricIndex] = {.history = {.pods = pods, .load = proposal.ratio * real(pods)}};
    }
    return proposal;
  }
  return perPod ? ReleaseJudge(policy, metricIndex, workload, memory, now).propose()
                : proposeForWholeWorkload(policy, metricIndex, workload, now);
}

}  // namespace rollscale::autoscaling
