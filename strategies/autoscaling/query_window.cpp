#include "strategies/autoscaling/query_window.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace rollscale::autoscaling {
namespace {

using Period = TrafficHistory::Period;
using Route = TrafficHistory::Route;

// From a change to the scrape that takes it in.
constexpr Duration kScrapeDelay = std::chrono::seconds(30);
constexpr double kLeastClimb = 0.04;
constexpr double kMostAhead = 0.1;
constexpr double kDipsInRise = 4.5;
constexpr double kMinutesOfDips = 15;
constexpr double kEndless = std::numeric_limits<double>::infinity();

// A revision's part of all the traffic.
struct Part {
  double whole = 0;
  double perPod = 0;
};

Part partIn(const Period& period, const std::string& hash) {
  const auto route = std::ranges::find(period.routes, hash, &Route::hash);
  if (route == period.routes.end() || route->readyPods == 0) return {};
  Count all = 0;
  for (const Route& each : period.routes) all += each.readyPods;
  const double whole = route->share.value_or(real(route->readyPods) / real(all));
  return {.whole = whole, .perPod = whole / real(route->readyPods)};
}

struct PartRange {
  Part now;
  Part most;
  bool moved = false;
};

PartRange partsSince(Time start, const std::string& hash, const TrafficHistory& traffic) {
  PartRange range{.now = partIn(traffic.periods.back(), hash)};
  for (const Period& period : traffic.periods) {
    const bool routed = !period.routes.empty() && period.routes[0].share;
    if ((routed ? period.weightsUntil : period.podsUntil) <= start - (routed ? kRouterDelay : Duration()))
      continue;
    const Part part = partIn(period, hash);
    range.most = {.whole = std::max(range.most.whole, part.whole),
                  .perPod = std::max(range.most.perPod, part.perPod)};
    range.moved |= part.whole != range.now.whole;
  }
  return range;
}

double countBehind(const Period& period, const Workload& workload) {
  double busiest = 0;
  for (const Route& route : period.routes) {
    const auto revision = std::ranges::find(workload.revisions, route.hash, &Revision::hash);
    const Revision known = revision == workload.revisions.end() ? Revision() : *revision;
    if (!known.pinned) busiest = std::max(busiest, partIn(period, route.hash).perPod / known.crowding);
  }
  return busiest > 0 ? 1 / busiest : 0;
}

// One revision's series, less idle cost.
struct Shown {
  PartRange part;
  std::vector<std::size_t> pods;  // those that serve, except old ones that have no series
  std::optional<double> load;     // of them all
};

Shown shownOf(const Query& query, const Revision& revision, const Workload& workload, const Reading& reading,
              double idle, Time start) {
  Shown shown;
  double sum = 0;
  double series = 0;
  double serving = 0;
  for (std::size_t index = 0; index < workload.pods.size(); ++index) {
    const Pod& pod = workload.pods[index];
    if (!revision.owns(pod)) continue;
    const std::optional<Sample>& sample = reading.perPod.at(index);
    if (sample && (query.accumulates || pod.state.takesTraffic())) {
      sum += real(sample->value);
      ++series;
    }
    if (!pod.state.takesTraffic()) continue;
    ++serving;
    if (sample || pod.state.readyChanged > start) shown.pods.push_back(index);
  }
  if (series == 0) return shown;
  for (const Reading::Departed& gone : reading.departed)
    sum += query.accumulates && gone.revision == revision.hash ? real(gone.value) : 0;
  const double among = query.accumulates ? real(std::ssize(shown.pods)) : series;
  shown.load = (among == 0 ? sum : sum * serving / among) - (idle * serving);
  return shown;
}

}  // namespace

Duration reachOf(const Query& query) {
  return query.window + kScrapeDelay;
}

Turnover& Turnover::operator+=(const Turnover& other) {
  ready += other.ready;
  readyThroughout += other.readyThroughout;
  fewest += other.fewest;
  present += other.present;
  most += other.most;
  weightsMoved |= other.weightsMoved;
  return *this;
}

Turnover turnoverIn(const Query& query, const Workload& workload, const TrafficHistory& traffic, Time now) {
  const Time start = now - reachOf(query);
  Turnover turnover{
      .ready = workload.readyPods(),
      .readyThroughout = std::ranges::count_if(
          workload.pods,
          [&](const Pod& pod) { return pod.state.takesTraffic() && pod.state.readyChanged <= start; }),
      .fewest = kEndless,
      .weightsMoved = traffic.isSettling(start)};
  for (const Period& period : traffic.periods) {
    if (period.podsUntil <= start) continue;
    turnover.present = countBehind(period, workload);
    // While no pod served, none was measured.
    if (turnover.present > 0) turnover.fewest = std::min(turnover.fewest, turnover.present);
    turnover.most = std::max(turnover.most, turnover.present);
  }
  turnover.fewest = std::min(turnover.fewest, turnover.most);
  return turnover;
}

double bringUpToDate(const Query& query, const Workload& workload, const TrafficHistory& traffic, double idle,
                     Reading& reading, Time now) {
  const Time start = now - reachOf(query);
  std::vector<Shown> revisions;
  double total = 0;
  for (const Revision& revision : workload.revisions) {
    Shown& shown = revisions.emplace_back(shownOf(query, revision, workload, reading, idle, start));
    shown.part = partsSince(start, revision.hash, traffic);
    if (shown.part.most.whole > 0) total += shown.load.value_or(0);
  }
  for (const Reading::Departed& gone : reading.departed) {
    const auto own = std::ranges::find(workload.revisions, gone.revision, &Revision::hash);
    const bool added = own != workload.revisions.end() &&
                       revisions[static_cast<std::size_t>(own - workload.revisions.begin())].load;
    if (!added && partsSince(start, gone.revision, traffic).most.whole > 0) total += real(gone.value);
  }

  const std::vector<std::optional<Sample>> reported =
      std::exchange(reading.perPod, std::vector<std::optional<Sample>>(reading.perPod.size()));
  for (const auto& [part, pods, load] : revisions) {
    // What all the traffic would cost this revision, at the least.
    std::optional<double> work;
    if (load && part.now.whole > 0)
      work = query.accumulates ? *load / part.most.whole
                               : *load * part.now.perPod / part.now.whole / part.most.perPod;
    // Traffic that has moved is still shown where it was, but it is all shown somewhere.
    if (query.accumulates && part.moved && part.now.whole > 0) work = std::max(work.value_or(total), total);
    for (const std::size_t pod : pods) {
      if (work) {
        reading.perPod[pod] =
            Sample{.value = std::llround(std::clamp(idle + (*work * part.now.perPod), 0.0, 9e18)), .at = now};
      } else if (part.most.whole == 0) {
        reading.perPod[pod] = reported[pod];
      }
    }
  }
  return total;
}

void Climb::observe(double pods, const Query& query, Time now) {
  const double minutes = minutesIn(std::max(now - std::exchange(at, now), Duration()));
  demand = pods;
  trailing = std::lerp(pods, trailing, std::exp(-2 * minutes / minutesIn(reachOf(query))));
  dips = std::lerp(square(std::clamp(rise(), -kMostAhead, 0.0)), dips, std::exp(-minutes / kMinutesOfDips));
}

void followClimb(const Climb& climb, Tolerance band, Count current, Proposal& proposal) {
  if (!proposal.failure.empty() || proposal.basis == Basis::TrialLimit ||
      climb.rise() < std::max(kLeastClimb, kDipsInRise * std::sqrt(climb.dips)))
    return;
  const double ahead = climb.demand * (1 + std::min({climb.rise(), kMostAhead, 1 - band.low}));
  if (ahead > band.high * real(current) && roundUp(ahead) > proposal.replicas)
    conclude(proposal, Basis::Climbing, roundUp(ahead));
}

void allowForTurnover(const Metric& metric, const Turnover& turnover, Count current, Proposal& proposal) {
  if (!proposal.failure.empty() || !metric.query) return;
  if (turnover.weightsMoved) proposal.hold = Hold::TrafficSettling;
  const bool accumulates = metric.query->accumulates;
  Count replicas = proposal.replicas;
  if (!metric.isPerPod() && !accumulates && proposal.ratio > 1) {
    // Pods that were added since have yet to show in it.
    replicas = std::max(current, std::min(replicas, roundUp((proposal.ratio * turnover.fewest) - 1e-9)));
  } else if (replicas < current && turnover.most > 0) {
    // New pods read low at first, and of other figures the pods that have gone leave no trace.
    const double shown = real(turnover.readyThroughout) / real(std::max<Count>(turnover.ready, 1)) *
                         (accumulates ? 1 : turnover.present / turnover.most);
    replicas = shown > 0 ? std::min(current, roundUp((real(replicas) / shown) - 1e-9)) : current;
  }
  if (replicas != proposal.replicas) conclude(proposal, Basis::WindowFilling, replicas);
}

}  // namespace rollscale::autoscaling
