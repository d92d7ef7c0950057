#include "strategies/autoscaling/scrape_fit.h"

#include <algorithm>

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/level_model.h"

namespace rollscale::autoscaling {
namespace {

// Skew shows in every scrape alike, so one scrape is weighed as if there were this much more of it.
constexpr double kSkewRepeats = 3;
// What the model is expected to miss, as parts of the warm-up and of the level.
constexpr double kWarmUpError = 0.15;
constexpr double kLevelError = 0.015;

// Cohorts among which one load balancer spreads the same traffic, oldest first.
using Peers = std::span<const Cohort* const>;

// The mean level of some cohorts' pods, and the model's terms for it.
struct Mean {
  Terms terms;
  double level = 0;
  double pods = 0;
  double warmUp = 0;
};

Guess trafficPerPod(const Exposure& exposure, Progress progress) {
  const double range = exposure.mostPerPod - exposure.leastPerPod;
  const bool rising = exposure.likeliestPerPod > exposure.leastPerPod + (range / 2);
  const double atEnds = square(0.04 * range);
  switch (progress) {
    case Progress::AsRecorded: break;
    case Progress::All:
      return {.mean = rising ? exposure.mostPerPod : exposure.leastPerPod, .variance = atEnds};
    case Progress::Half:
      return {.mean = exposure.leastPerPod + (range / 2), .variance = square(0.35 * range)};
    case Progress::None:
      return {.mean = rising ? exposure.leastPerPod : exposure.mostPerPod, .variance = atEnds};
  }
  return {.mean = exposure.likeliestPerPod, .variance = atEnds};
}

class PeerFit {
 public:
  PeerFit(const Metric& metric, Peers peers, const Scatter& scatter, Progress progress, Belief& belief)
      : metric_(metric),
        peers_(peers),
        noise_(scatter.noise()),
        skew_(scatter.skew()),
        traffic_(trafficPerPod(peers[0]->exposure, progress)),
        belief_(belief),
        all_(meanOf(peers)) {
    for (const Cohort* cohort : peers)
      work_ += belief.mean[model::workOf(cohort->revision)] * cohort->size() / all_.pods;
    withoutTraffic_ = belief.of(all_.terms).mean - (work_ * traffic_.mean);
  }

  // Skew cancels out of the mean of all the peers, but not out of the differences between their cohorts, so
  // the two are taken in apart.
  double observe() {
    const double unsampled =
        std::max(1 - (all_.pods / real(std::max<Count>(peers_[0]->exposure.sharingPods, 1))), 0.0);
    double odds = belief_.observe(
        all_.terms,
        {.mean = all_.level, .variance = varianceOf(all_, unsampled) + (square(work_) * traffic_.variance)});
    for (std::size_t next = 1; next < peers_.size(); ++next) {
      const Mean older = meanOf(peers_.first(next));
      Mean younger = meanOf(peers_.subspan(next, 1));
      const double variance = varianceOf(older, 1) + varianceOf(younger, 1);
      addTerms(older.terms, -1, younger.terms);
      odds += belief_.observe(younger.terms, {.mean = younger.level - older.level, .variance = variance});
    }
    return odds;
  }

 private:
  [[nodiscard]] Mean meanOf(Peers cohorts) const {
    Mean mean;
    for (const Cohort* cohort : cohorts) mean.pods += cohort->size();
    for (const Cohort* cohort : cohorts) {
      const double part = cohort->size() / mean.pods;
      const Terms warmUp = metric_.isCpu() ? model::warmUp(cohort->readyFor) : Terms();
      mean.warmUp += part * belief_.of(warmUp).mean;
      addTerms(warmUp, part, mean.terms);
      addTerms(model::level(cohort->revision, traffic_.mean), part, mean.terms);
      mean.level += part * cohort->level();
    }
    return mean;
  }

  [[nodiscard]] double varianceOf(const Mean& mean, double skewedPart) const {
    const double typical = (mean.level + std::abs(belief_.of(mean.terms).mean)) / 2;
    const double served = std::max(typical - withoutTraffic_, work_ * traffic_.mean);
    return ((square(noise_ * typical) + (kSkewRepeats * skewedPart * square(skew_ * served))) / mean.pods) +
           square(kWarmUpError * mean.warmUp) + square(kLevelError * (typical + 0.1));
  }

  const Metric& metric_;
  Peers peers_;
  double noise_;
  double skew_;
  Guess traffic_;
  Belief& belief_;
  Mean all_;
  double work_ = 0;
  double withoutTraffic_ = 0;
};

}  // namespace

double fitScrape(const Metric& metric, std::span<const Revision> revisions, std::span<const Cohort> cohorts,
                 const Scatter& scatter, Progress progress, Belief& belief) {
  double odds = 0;
  std::vector<const Cohort*> peers;
  for (std::size_t revision = 0; revision < revisions.size(); ++revision) {
    peers.clear();
    for (const Cohort& cohort : cohorts) {
      if (revision == (revisions[cohort.revision].trafficShare ? cohort.revision : 0))
        peers.push_back(&cohort);
    }
    if (!peers.empty()) odds += PeerFit(metric, peers, scatter, progress, belief).observe();
  }
  for (std::size_t position = model::kFirstFade; position < belief.mean.size(); ++position)
    odds += belief.keepNonNegative(position);
  return odds;
}

}  // namespace rollscale::autoscaling
