#include "strategies/autoscaling/load_estimate.h"

#include <algorithm>

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/scrape_fit.h"

// The odds and sizes in this file were chosen on random releases with seeds below 10,000.
namespace rollscale::autoscaling {
namespace {

using model::idleOf;
using model::workOf;

// What may have happened since the last scrape. Each is tried, and weighed by how well it explains the
// samples.
enum class Change : std::uint8_t {
  Little,
  TrendTurned,
  LoadJumped,
  CandidateDiffers,
  PodsDoNotHelp,
  PodsWarmUp
};
constexpr std::array kChanges{Change::Little,           Change::TrendTurned,   Change::LoadJumped,
                              Change::CandidateDiffers, Change::PodsDoNotHelp, Change::PodsWarmUp};
constexpr std::array kProgressOdds{std::pair(Progress::AsRecorded, 0.55), std::pair(Progress::All, 0.15),
                                   std::pair(Progress::Half, 0.15), std::pair(Progress::None, 0.15)};

// How far things wander in a minute in which little happens, as parts of themselves or of the target.
constexpr double kLoadDrift = 0.02;
constexpr double kCostDrift = 0.015;
constexpr double kIdleDrift = 0.005;
constexpr double kMemoryDrift = 0.1;
// How large each change usually is.
constexpr double kTurn = 0.15;
constexpr double kJump = 0.75;
constexpr double kOtherIdle = 1.2;
// A trend fades over this many minutes unless the samples keep it up.
constexpr double kTrendMinutes = 2;

class ScrapeUpdate {
 public:
  ScrapeUpdate(const LoadEstimate& estimate, const Metric& metric, std::span<const Revision> revisions,
               std::span<const Cohort> cohorts, Duration elapsed)
      : estimate_(estimate),
        metric_(metric),
        revisions_(revisions),
        cohorts_(cohorts),
        minutes_(minutesIn(elapsed)) {
    for (const Cohort& cohort : cohorts) {
      pods_ += cohort.size();
      load_ += cohort.size() * cohort.level();
      isMoving_ |= cohort.exposure.leastPerPod < cohort.exposure.mostPerPod;
      if (!candidate_ && revisions[cohort.revision].role == Revision::Role::Candidate) candidate_ = &cohort;
    }
  }

  [[nodiscard]] Belief applyTo(const Belief& last) const {
    const Belief before = drifted(last);
    std::vector<std::pair<Belief, double>> alternatives;
    for (const Change change : kChanges) {
      const double odds = oddsOf(change);
      if (odds == 0) continue;
      const Belief changed = allowing(change, change == Change::LoadJumped ? inScaleOfJump(before) : before);
      for (const auto& [progress, itsOdds] :
           std::span(kProgressOdds).first(isMoving_ ? kProgressOdds.size() : 1)) {
        auto& [belief, logOdds] = alternatives.emplace_back(changed, std::log(odds * itsOdds));
        logOdds += fitScrape(metric_, revisions_, cohorts_, estimate_.scatter, progress, belief);
      }
    }
    return blend(alternatives);
  }

 private:
  // The direction in which the unknowns move when the load grows by this part of itself, or of `least`.
  [[nodiscard]] Terms growth(const Belief& belief, double part, double least = 0) const {
    Terms direction;
    for (std::size_t revision = 0; revision < revisions_.size(); ++revision)
      direction.emplace_back(workOf(revision),
                             part * std::max({belief.mean[workOf(revision)], 0.05 * pods_, least}));
    return direction;
  }

  [[nodiscard]] Belief drifted(const Belief& last) const {
    std::vector<Terms> sums = unchanged(last.mean.size());
    for (const auto& [position, weight] : growth(last, std::min(minutes_, kTrendMinutes)))
      sums[position].emplace_back(model::kTrend, weight);
    sums[model::kTrend] = {{model::kTrend, std::exp(-minutes_ / kTrendMinutes)}};
    Belief belief = last.transformed(sums);
    const double spell = std::sqrt(minutes_);
    belief.loosen(growth(belief, kLoadDrift * spell));
    for (std::size_t revision = 0; revision < revisions_.size(); ++revision) {
      const std::size_t idle = idleOf(revision);
      belief.loosen({{workOf(revision), kCostDrift * spell * model::largestWork(belief)}});
      if (metric_.isMemory())
        belief.loosen({{idle, kMemoryDrift * spell * std::max(belief.mean[idle], 0.1)}});
      // At rest nothing shows the idle cost, and its doubt must not grow without end.
      if (belief.of({{idle, 1}}).variance < square(0.1)) belief.loosen({{idle, kIdleDrift * spell}});
    }
    // Without a router, a revision's traffic depends on how the load balancer favours the pods that it has.
    for (const Cohort& cohort : cohorts_) {
      const Count before = estimate_.revisions[cohort.revision].readyPods;
      if (revisions_.size() == 1 || revisions_[cohort.revision].trafficShare || before == 0) continue;
      const double turnover = std::abs((1 / real(before)) - (1 / real(cohort.exposure.readyPods)));
      const std::size_t work = workOf(cohort.revision);
      belief.loosen({{work, belief.mean[work] * estimate_.scatter.skew() * std::sqrt(turnover)}});
    }
    return belief;
  }

  // A jump multiplies the doubt about each revision's work along with the work. A first fit gives its size.
  [[nodiscard]] Belief inScaleOfJump(Belief belief) const {
    Belief after = allowing(Change::LoadJumped, belief);
    fitScrape(metric_, revisions_, cohorts_, estimate_.scatter, Progress::AsRecorded, after);
    Terms load;
    for (const Cohort& cohort : cohorts_)
      load.emplace_back(workOf(cohort.revision), cohort.size() * cohort.exposure.likeliestPerPod);
    const double least = 0.05 * pods_;
    const double size = std::max(after.of(load).mean, least) / std::max(belief.of(load).mean, least);
    for (std::size_t revision = 0; revision < revisions_.size(); ++revision)
      belief.stretch(workOf(revision), std::clamp(size, 0.1, 5.0));
    return belief;
  }

  // The candidate's traffic for each pod before this scrape, or 0 if this is its first.
  [[nodiscard]] double trafficBefore() const {
    return estimate_.revisions[candidate_->revision].trafficPerPod;
  }

  // Against little having changed.
  [[nodiscard]] double oddsOf(Change change) const {
    switch (change) {
      case Change::Little: break;
      case Change::TrendTurned: return metric_.isMemory() ? 0 : 0.25 * minutes_;
      case Change::LoadJumped: return 0.6 * minutes_;
      case Change::CandidateDiffers:
        if (!candidate_) return 0;
        return trafficBefore() == 0 ? 0.05 : 0.01 * minutes_;
      case Change::PodsDoNotHelp:
        return candidate_ && candidate_->level() > 1 &&
                       candidate_->exposure.leastPerPod < 0.9 * trafficBefore()
                   ? 0.2
                   : 0;
      case Change::PodsWarmUp:
        if (!metric_.isCpu() || cohorts_.back().readyFor >= kLongestWarmUp) return 0;
        return estimate_.warmUpSampled ? 0.03 : 0.35;
    }
    return 1;
  }

  [[nodiscard]] Belief allowing(Change change, Belief belief) const {
    switch (change) {
      case Change::Little: break;
      case Change::TrendTurned: {
        Terms turn = growth(belief, kTurn * std::min(minutes_ + 0.1, kTrendMinutes));
        turn.emplace_back(model::kTrend, kTurn);
        belief.loosen(turn);
        break;
      }
      case Change::LoadJumped:
        belief.forget(model::kTrend);
        // An idle workload's jump is no multiple of what it had.
        belief.loosen(growth(belief, kJump, metric_.isMemory() ? 0 : load_ / 4));
        break;
      case Change::CandidateDiffers:
        belief.loosen({{workOf(candidate_->revision), kJump * model::largestWork(belief)}});
        belief.loosen({{idleOf(candidate_->revision), kOtherIdle}});
        break;
      case Change::PodsDoNotHelp: {
        // What was taken for work may be idle cost. The level with the traffic of before stays as it was.
        const double work = belief.mean[workOf(candidate_->revision)] / 2;
        belief.loosen(
            {{workOf(candidate_->revision), -work}, {idleOf(candidate_->revision), work * trafficBefore()}});
        break;
      }
      case Change::PodsWarmUp:
        for (std::size_t part = 0; part < model::kFades.size(); ++part)
          belief.loosen({{model::kFirstFade + part, model::kFades[part].usualSize}});
        break;
    }
    return belief;
  }

  const LoadEstimate& estimate_;
  const Metric& metric_;
  std::span<const Revision> revisions_;
  std::span<const Cohort> cohorts_;
  double minutes_;
  double pods_ = 0;
  double load_ = 0;  // as sampled, in pods at the target
  bool isMoving_ = false;
  const Cohort* candidate_ = nullptr;  // its oldest pods
};

// A belief that cannot account for the samples that it has just taken in has gone astray, as after absurd
// ones.
bool accountsFor(const Belief& belief, std::span<const Cohort> cohorts) {
  double measured = 0;
  double least = 0;
  double most = 0;
  double slack = 0;
  for (const Cohort& cohort : cohorts) {
    const double warmUp = belief.of(model::warmUp(cohort.readyFor)).mean;
    measured += cohort.size() * cohort.level();
    const double highest = warmUp + belief.of(model::level(cohort.revision, cohort.exposure.mostPerPod)).mean;
    if (cohort.level() > (4 * highest) + 0.5) return false;
    least +=
        cohort.size() * (warmUp + belief.of(model::level(cohort.revision, cohort.exposure.leastPerPod)).mean);
    most += cohort.size() * highest;
    slack += cohort.size() * 0.1;
  }
  return measured > (least / 2) - slack && measured < (most * 2) + slack;
}

Belief startingBelief(const Metric& metric, std::size_t revisions, std::span<const Cohort> cohorts) {
  std::vector<model::Lineage> lineages(revisions, {.isNew = true});
  lineages[0].isNew = false;
  return withRevisions(model::firstBelief(metric, cohorts), metric, lineages);
}

}  // namespace

double idleCostIn(const LoadEstimate& estimate) {
  return estimate.scrapes == 0 ? 0 : std::max(estimate.belief.mean[idleOf(0)], 0.0);
}

void rescale(double factor, LoadEstimate& estimate) {
  std::vector<Terms> sums = unchanged(estimate.belief.mean.size());
  for (std::size_t position = model::kFirstFade; position < sums.size(); ++position)
    sums[position] = {{position, factor}};
  estimate.belief = estimate.belief.transformed(sums);
}

void trackRevisions(const Metric& metric, std::span<const Revision> revisions, LoadEstimate& estimate) {
  using Tracked = LoadEstimate::Tracked;
  if (std::ranges::equal(estimate.revisions, revisions, {}, &Tracked::hash, &Revision::hash)) return;
  std::vector<Tracked> tracked;
  std::vector<model::Lineage> lineages;
  for (const Revision& revision : revisions) {
    const auto known = std::ranges::find(estimate.revisions, revision.hash, &Tracked::hash);
    const bool isNew = known == estimate.revisions.end();
    tracked.push_back(isNew ? Tracked{.hash = revision.hash} : *known);
    lineages.push_back(
        {.from = isNew ? 0 : static_cast<std::size_t>(known - estimate.revisions.begin()), .isNew = isNew});
    estimate.warmUpSampled &= !isNew;
  }
  estimate.revisions = std::move(tracked);
  if (estimate.scrapes > 0) estimate.belief = withRevisions(estimate.belief, metric, lineages);
}

void learnScrape(const Metric& metric, std::span<const Revision> revisions, std::span<const Cohort> cohorts,
                 Time at, LoadEstimate& estimate) {
  if (std::ranges::none_of(cohorts, [](const Cohort& cohort) { return cohort.exposure.mostPerPod > 0; }))
    return;
  // A query's samples are their revision's mean, which says nothing of how pods differ.
  const std::span<const Cohort> individual = metric.query ? std::span<const Cohort>() : cohorts;
  estimate.scatter.learn(individual);
  double rise = 0;
  if (estimate.scrapes > 0) {
    const Duration elapsed =
        std::clamp<Duration>(at - estimate.scrapedAt, std::chrono::seconds(1), std::chrono::minutes(10));
    const std::size_t work = workOf(cohorts[0].revision);
    const double before = estimate.belief.mean[work];
    estimate.belief = ScrapeUpdate(estimate, metric, revisions, cohorts, elapsed).applyTo(estimate.belief);
    if (before > 0) rise = std::max((estimate.belief.mean[work] / before) - 1, 0.0);
  }
  if (estimate.scrapes == 0 || !accountsFor(estimate.belief, cohorts)) {
    estimate = {.revisions = std::move(estimate.revisions)};
    estimate.scatter.learn(individual);
    estimate.belief = ScrapeUpdate(estimate, metric, revisions, cohorts, kSyncPeriod)
                          .applyTo(startingBelief(metric, revisions.size(), cohorts));
    rise = 0;
  }
  estimate.rises = {estimate.rises[1], rise};
  for (const Cohort& cohort : cohorts) {
    const Exposure& exposure = cohort.exposure;
    LoadEstimate::Tracked& revision = estimate.revisions[cohort.revision];
    revision.readyPods = exposure.readyPods;
    if (revision.trafficPerPod == 0 || exposure.leastPerPod == exposure.mostPerPod)
      revision.trafficPerPod = exposure.mostPerPod;
    estimate.warmUpSampled |= cohort.readyFor < std::chrono::minutes(1);
  }
  estimate.scrapedAt = at;
  ++estimate.scrapes;
}

}  // namespace rollscale::autoscaling
