#include "strategies/autoscaling/release_rule.h"

#include <algorithm>
#include <ranges>

#include "strategies/autoscaling/outlook.h"

namespace rollscale::autoscaling {
namespace {

// Margins, in standard deviations.
constexpr double kInferenceMargin = 0.7;  // for a level that no sample shows
constexpr double kNoiseMargin = 1.2;      // noisy pods hide the start of a rise
constexpr double kLuckMargin = 0.8;
constexpr double kShrinkMargin = 0.5;
// Samples above this bear out a level that is over the tolerance.
constexpr double kTellingRatio = 1.05;
// The scrape that sets off a rise tends to be a high one, so the aim is this far above the target.
constexpr double kAimAbove = 0.04;
// Without a router, each step takes pods away before their replacements are ready.
constexpr double kAimWithoutRouter = 0.95;
// The most that is counted on as idle cost: of the target, and in a shrink, of the present level.
constexpr double kMostIdle = 0.5;
constexpr double kMostIdleInShrink = 0.25;
constexpr double kHandful = 8;
constexpr double kRoundingSlack = 0.02;

// A revision whose need bears on the count.
struct Counted {
  std::size_t index = 0;
  const Revision* revision = nullptr;
  Exposure exposure;
  double measuredRatio = 0;

  [[nodiscard]] bool isCandidate() const { return revision->role == Revision::Role::Candidate; }
};

// A wide guess is torn between explanations, and a rare large one pulls its mean up. This is a log-normal's
// peak.
double likeliestOf(Guess guess, double margin) {
  return guess.shifted(-margin) / std::pow(1 + (guess.variance / std::max(square(guess.mean), 1e-9)), 1.25);
}

class ReleaseRule {
 public:
  ReleaseRule(const Policy& policy, std::size_t metricIndex, const Workload& workload, const Knowledge& known,
              Time now)
      : metric_(policy.metrics.at(metricIndex)),
        workload_(workload),
        known_(known),
        belief_(known.estimate.belief),
        band_(toleranceOf(policy)),
        replicas_(real(workload.replicas)),
        concentration_(real(workload.actualReplicas.value_or(workload.replicas)) / replicas_),
        began_(std::min(known.scrape.began, now)) {
    if (known.scrape.hasPodsWithinWarmUp) {
      Policy withoutWarmUp = policy;
      withoutWarmUp.warmUp = {};
      measureRevisions(withoutWarmUp, workload.readings.at(metricIndex), now);
    } else {
      measureRevisions(policy, workload.readings.at(metricIndex), now);
    }
  }

  Proposal propose(Trial& trial) && {
    if (proposal_.failure.empty() && proposal_.measured.pods == 0)
      proposal_.failure = "no ready pod with traffic has a usable sample";
    if (!proposal_.failure.empty()) return std::move(proposal_);
    proposal_.level = levelOf(proposal_.measured, metric_);
    proposal_.ratio = ratioOf(proposal_.measured, metric_);
    conclude(proposal_, Basis::ReleaseSteady, workload_.replicas);
    if (known_.traffic.isSettling(began_)) proposal_.hold = Hold::TrafficSettling;
    if (known_.estimate.scrapes == 0) return std::move(proposal_);
    if (concentration_ != 1) carryOverToSupposedCount();
    for (const Counted& each : counted_) {
      proposal_.revisions[each.index].estimate = {.idle = inUnits(levelWith(each, 0)),
                                                  .allTraffic = inUnits(levelOn(each, replicas_))};
    }
    // A pass without usable samples must not shrink, but neither should it restart the scale-down window.
    if (known_.scrape.cohorts.empty()) proposal_.hold = Hold::TrafficSettling;
    if (!raise(trial) && !lacksRequest_) lower();
    return std::move(proposal_);
  }

 private:
  void measureRevisions(const Policy& policy, const Reading& reading, Time now) {
    Count sampled = 0;
    Count unsampled = 0;
    for (std::size_t index = 0; index < workload_.revisions.size(); ++index) {
      const Revision& revision = workload_.revisions[index];
      const Measurement pods = measure(policy, metric_, workload_.pods, reading, now, &revision);
      const double ratio = ratioOf(pods.measured, metric_);
      const Exposure exposure =
          known_.traffic.exposureIn(workload_, revision, began_, began_ + known_.scrape.window);
      const bool counted =
          !revision.pinned && (exposure.mostPerPod > 0 || revision.role == Revision::Role::Stable);
      proposal_.revisions.push_back({.name = revision.name,
                                     .pods = pods.measured.pods,
                                     .trafficShare = exposure.share,
                                     .level = levelOf(pods.measured, metric_),
                                     .counted = counted});
      if (revision.pinned && exposure.share > 0 && ratio > band_.high)
        proposal_.overloadedPinnedRevision = revision.name;
      if (!counted) continue;
      // A candidate that lacks a request must not stop stable from growing.
      if (!pods.failure.empty() && revision.role == Revision::Role::Candidate) {
        lacksRequest_ = true;
        continue;
      }
      if (proposal_.failure.empty()) proposal_.failure = pods.failure;
      if (exposure.mostPerPod > 0) proposal_.measured = proposal_.measured + pods.measured;
      proposal_.omitted.insert(proposal_.omitted.end(), pods.omitted.begin(), pods.omitted.end());
      counted_.push_back(
          {.index = index, .revision = &revision, .exposure = exposure, .measuredRatio = ratio});
      sampled += pods.measured.pods;
      unsampled += pods.missing.pods + pods.unready.pods;
    }
    unsampledPart_ = real(unsampled) / real(std::max<Count>(sampled + unsampled, 1));
  }

  void carryOverToSupposedCount() {
    const auto supposed = [&](double ratio, Guess idle) {
      return ratio + (std::max(ratio - idle.mean, 0.0) * (concentration_ - 1));
    };
    for (Counted& each : counted_) {
      each.measuredRatio = supposed(each.measuredRatio, levelWith(each, 0));
      Exposure& exposure = each.exposure;
      for (double* traffic : {&exposure.leastPerPod, &exposure.likeliestPerPod, &exposure.mostPerPod})
        *traffic *= concentration_;
    }
    proposal_.supposedRatio = supposed(proposal_.ratio, blendedLevelWith(0));
  }

  [[nodiscard]] double measuredRatio() const { return proposal_.supposedRatio.value_or(proposal_.ratio); }

  [[nodiscard]] std::int64_t inUnits(Guess level) const {
    return std::llround(std::clamp(level.mean * real(metric_.target), 0.0, 9e18));
  }

  [[nodiscard]] Guess levelWith(const Counted& each, double trafficPerPod) const {
    return belief_.of(model::level(each.index, trafficPerPod));
  }

  // What its pods would be at if it had all the traffic on this count.
  [[nodiscard]] Guess levelOn(const Counted& each, double replicas) const {
    return levelWith(each, each.revision->crowding / replicas);
  }

  // The revisions together, in their present shares. It is better known than any one of them.
  [[nodiscard]] Guess blendedLevelWith(double trafficPerPod) const {
    double shares = 1e-9;
    for (const Counted& each : counted_) shares += each.exposure.share;
    Terms terms;
    for (const Counted& each : counted_)
      addTerms(model::level(each.index, trafficPerPod), each.exposure.share / shares, terms);
    return belief_.of(terms);
  }

  // Without a router, a revision's few pods may just be those that the load balancer favours, or spares.
  [[nodiscard]] double luckOf(const Counted& each) const {
    if (each.revision->trafficShare || metric_.isMemory()) return 1;
    const double pods = real(std::max<Count>(each.exposure.readyPods, 1));
    return 1 + (kLuckMargin * known_.estimate.scatter.skew() * std::sqrt((1 - each.exposure.share) / pods));
  }

  // The count that brings a level to the target, or 0 if the level is within the tolerance. Added pods bring
  // idle cost of their own, which the HPA takes further rounds to notice.
  [[nodiscard]] double needFor(Guess guess, Guess idle, double sampledRatio, double growth) const {
    // A query's window has averaged the noise out.
    const double noise = metric_.query ? 0 : noiseOfMean(known_.estimate, workload_.replicas);
    const double present = likeliestOf(guess, sampledRatio > kTellingRatio ? 0 : kInferenceMargin);
    const double level = present + (std::max(present - idle.mean, 0.0) * (growth - 1));
    const double fixed = metric_.isMemory() ? 0 : std::clamp(idle.shifted(-0.5), 0.0, kMostIdle);
    // The rest of the idle cost is treated as the HPA treats it: as load that pods on their way will share.
    const double toBeShared = std::max(std::min(idle.mean, level) - fixed, 0.0) * unsampledPart_;
    const double work = replicas_ * (level - fixed - toBeShared);
    if (fixed + (work / replicas_) + (kNoiseMargin * noise) <= band_.high) return 0;
    const bool dips = counted_.size() > 1 && !counted_[0].revision->trafficShare;
    // A count that falls short is soon put right only where scrapes are frequent.
    const double thrift = metric_.query ? 0 : 1 - slownessOf(known_.scrape);
    const double aim = dips ? kAimWithoutRouter : 1 + (thrift * std::min(kAimAbove, (band_.high - 1) / 2));
    const double need = work / (aim - fixed);
    // Of a handful of pods one is a large part, so it is not added if the rest are within the tolerance.
    const double fewer = std::floor(need);
    return fewer <= std::round(thrift * kHandful) && fewer > replicas_ &&
                   fixed + (work / fewer) + noise <= band_.high
               ? fewer
               : need;
  }

  bool raise(Trial& trial) {
    // A query's climb is followed apart, because its window makes a step look like one.
    const double growth =
        metric_.isMemory() || metric_.query ? 1 : growthAhead(workload_, known_.scrape, known_.estimate);
    double busiest = 0;
    double trusted = 0;
    for (const Counted& each : counted_) {
      Guess level = levelOn(each, replicas_);
      level.mean /= luckOf(each);
      const double need = needFor(level, levelWith(each, 0), each.measuredRatio, growth);
      busiest = std::max(busiest, need);
      if (!each.isCandidate() && each.exposure.leastPerPod > 0) trusted = std::max(trusted, need);
    }
    const double whole =
        needFor(blendedLevelWith(1 / replicas_), blendedLevelWith(0), measuredRatio(), growth);
    Basis basis = whole > busiest ? Basis::WholeLoad : Basis::BusiestRevision;
    double need = std::max(busiest, whole);
    if (const auto candidate = std::ranges::find_if(counted_, &Counted::isCandidate);
        candidate != counted_.end()) {
      const TrialEvidence evidence = evidenceOn(*candidate, trusted, need);
      if (const double limit = limitOfTrial(evidence, trial); need > limit) {
        need = limit;
        basis = Basis::TrialLimit;
        if (replicas_ >= limit && unsampledPart_ == 0 && isUnresponsive(evidence.idle))
          proposal_.unresponsiveRevision = candidate->revision->name;
      }
    }
    if (need > 0) conclude(proposal_, basis, std::max(roundUp(need - kRoundingSlack), workload_.replicas));
    return need > 0;
  }

  [[nodiscard]] TrialEvidence evidenceOn(const Counted& candidate, double trusted, double asked) const {
    return {.hash = candidate.revision->hash,
            .exposure = candidate.exposure,
            .level = levelWith(candidate, candidate.exposure.likeliestPerPod).mean,
            .idle = levelWith(candidate, 0),
            .replicas = replicas_,
            .othersNeed = trusted,
            .countSuffices = asked == 0 && unsampledPart_ == 0 &&
                             proposal_.revisions[candidate.index].pods > 0 &&
                             levelOn(candidate, replicas_).mean < band_.high,
            .followsLoad = unsampledPart_ == 0 && !metric_.isMemory(),
            .showsPresentPods = known_.showsPresentPods};
  }

  // The highest level that an abort or a promotion might bring. The less traffic a revision's pods have now,
  // the wider its margin.
  [[nodiscard]] double highestLevelOn(Count replicas) const {
    double highest = 0;
    for (const Counted& each : counted_) {
      const double margin = kShrinkMargin + std::max(1 - (each.exposure.leastPerPod * replicas_), 0.0);
      highest = std::max(highest, levelOn(each, real(replicas)).shifted(margin) * luckOf(each));
    }
    return highest;
  }

  // However much is taken for idle cost, one step goes little further than the pods' present level allows.
  [[nodiscard]] Count fewestInOneStep() const {
    double fewest = 1;
    for (const Counted& each : counted_) {
      if (each.exposure.mostPerPod == 0) continue;
      const double level = levelWith(each, each.exposure.mostPerPod).mean;
      const double fixed =
          metric_.query ? 0 : std::min({kMostIdleInShrink * level, levelWith(each, 0).mean, kMostIdle});
      fewest =
          std::max(fewest, std::min(replicas_, 1 / each.exposure.mostPerPod) * (level - fixed) / (1 - fixed));
    }
    return std::min(roundUp(fewest), workload_.replicas);
  }

  void lower() {
    // No estimate overrules samples that are above the target.
    if (measuredRatio() > 1 || highestLevelOn(workload_.replicas) >= band_.low) return;
    const auto counts = std::views::iota(fewestInOneStep(), workload_.replicas);
    const auto enough =
        std::ranges::partition_point(counts, [&](Count count) { return highestLevelOn(count) > 1; });
    if (enough != counts.end()) conclude(proposal_, Basis::AllRevisionsLight, *enough);
  }

  const Metric& metric_;
  const Workload& workload_;
  const Knowledge& known_;
  const Belief& belief_;
  Tolerance band_;
  double replicas_;
  double concentration_;  // how many times its real traffic each pod would have on that count
  Time began_;
  double unsampledPart_ = 0;  // of the counted revisions' pods
  bool lacksRequest_ = false;
  std::vector<Counted> counted_;
  Proposal proposal_;
};

}  // namespace

Proposal proposeInRelease(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                          const Knowledge& known, Trial& trial, Time now) {
  return ReleaseRule(policy, metricIndex, workload, known, now).propose(trial);
}

}  // namespace rollscale::autoscaling
