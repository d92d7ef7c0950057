#include "reconciler/history/chronicle.h"

#include <boost/crc.hpp>

#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/forecast_reasons.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

using enum HistoryEntry::Kind;

// Whether the state differs from the one last seen. The empty state is the one that needs no mention.
bool changes(Count& last, std::string_view state) {
  boost::crc_32_type crc;
  crc.process_bytes(state.data(), state.size());
  const Count checksum = Count{crc.checksum()} & kMaxCount;
  return std::exchange(last, checksum) != checksum;
}

void appendClause(std::string_view clause, std::string& text) {
  if (!text.empty() && !clause.empty()) text += "; ";
  text += clause;
}

std::string describeWriter(const FoundSize& found, const std::string& manager, const std::string& intent) {
  if (found.wasIntended && !intent.empty()) return intent;
  if (manager == names::kFieldManager) return "rollscale set it, and stopped before it had stored why";
  return (manager.empty() ? "another writer" : manager) + " set it" +
         (found.whileAway ? ", at some time before rollscale started again" : "");
}

}  // namespace

Sighting sightingIn(const Reasoning& reasoning) {
  Sighting seen{.readyPods = 0};
  for (const pools::Member& member : reasoning.observation.members)
    *seen.readyPods += member.workload.readyPods();
  for (const autoscaling::Proposal& proposal : reasoning.allocation.decision.proposals) {
    // Thresholds have no one target.
    if (proposal.failure.empty() && !reasoning.autoscaler->pools[0].thresholds)
      seen.usage = std::max(seen.usage.value_or(0), autoscaling::toCount(std::round(100 * proposal.ratio)));
  }
  if (reasoning.forecast) {
    seen.forecast = reasoning.forecast->expected;
    seen.needed = reasoning.forecast->actual;
  }
  return seen;
}

Count Chronicle::total() const {
  Count sum = 0;
  for (const pools::PoolMemory& pool : memory_.calculation.pools) sum += pool.size.value_or(0);
  return sum;
}

void Chronicle::add(HistoryEntry::Kind kind, std::string text, std::optional<Count> from) {
  entries_.push_back({.at = now_,
                      .kind = kind,
                      .from = from,
                      .replicas = total(),
                      .estimate = said_.estimate,
                      .text = std::move(text),
                      .seen = said_.seen});
}

void Chronicle::noteAbsence(Time savedAt) {
  if (!said_.estimate || now_ <= savedAt + kObserverHeartbeat + std::chrono::minutes(2)) return;
  said_.estimate.reset();
  said_.ownership = 0;
  add(Trouble, "no operator observed it from about here on");
  entries_.back().at = savedAt;
}

void Chronicle::noteFoundSizes(const Reasoning& reasoning) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  Count running = total();
  for (const FoundSize& found : reasoning.found) running -= found.to - found.from.value_or(0);
  for (const FoundSize& found : reasoning.found) {
    const pools::Pool& pool = autoscaler.pools[found.pool];
    if (found.from) {
      const std::string& manager = reasoning.observation.scales[found.pool].manager;
      const std::string subject =
          autoscaler.hasPools() ? fmt::format("pool {} from {} to {}: ", pool.name, *found.from, found.to)
                                : "";
      add(found.wasIntended || manager == names::kFieldManager ? Scaled : OtherWriter,
          subject + describeWriter(found, manager, said_.intent), running);
    } else {
      add(Started, fmt::format("it finds {} {} at {}", autoscaler.target.kind, pool.targetName, found.to));
    }
    entries_.back().replicas = running += found.to - found.from.value_or(0);
  }
}

void Chronicle::noteWrites(const AutoscalerRecord& autoscaler, std::span<const ScaleWrite> landed) {
  if (landed.empty()) return;
  Count before = total();
  std::string pools;
  for (const ScaleWrite& write : landed) {
    before -= write.to - write.from;
    if (autoscaler.hasPools())
      appendClause(
          fmt::format("pool {} from {} to {}", autoscaler.pools[write.pool].name, write.from, write.to),
          pools);
  }
  add(Scaled, pools.empty() ? said_.intent : pools + ": " + said_.intent, before);
}

void Chronicle::noteDecision(const Reasoning& reasoning, const Report& report) {
  if (!reasoning.problem.empty()) {
    said_.estimate.reset();
    said_.seen = {};
    if (reasoning.ownership.mode != Ownership::Mode::Act) noteOwnership(reasoning);
    return;
  }
  said_.seen = sightingIn(reasoning);
  const bool observes = memory_.shadow.has_value();
  said_.estimate =
      observes ? said_.estimate.value_or(reasoning.allocation.decision.current) : std::optional<Count>();
  noteOwnership(reasoning);
  noteRelease(reasoning.observation);
  noteBounds(*reasoning.autoscaler, report);
  noteFailures(reasoning);
  noteForecast(reasoning);
  if (observes && !report.deferred && said_.estimate != report.desired)
    add(Estimated, report.summary, std::exchange(said_.estimate, report.desired));
}

void Chronicle::noteOwnership(const Reasoning& reasoning) {
  const std::string message = reasoning.ownership.message + (said_.estimate ? ", and keeps an estimate" : "");
  if (changes(said_.ownership, message))
    add(HistoryEntry::Kind::Ownership, message.empty() ? "rollscale is in charge of the count" : message);
}

void Chronicle::noteRelease(const Observation& observation) {
  if (!std::ranges::all_of(observation.members, &pools::Member::reachable)) return;
  std::string progress;
  for (const ScaleObservation& scale : observation.scales) appendClause(scale.release, progress);
  if (changes(said_.release, progress)) add(Release, progress.empty() ? "the release is over" : progress);
}

void Chronicle::noteBounds(const AutoscalerRecord& autoscaler, const Report& report) {
  // Demand moves the minimum of one that may sleep, which its changes of count already tell.
  BoundsStatus bounds = *report.bounds;
  if (bounds.setBy->empty())
    bounds = {.minimum = autoscaler.policy.minReplicas, .maximum = autoscaler.policy.maxReplicas};
  std::string text = "the bounds are " + describe(bounds);
  for (const AutoscalerCondition& condition : report.conditions) {
    if (isBoundsCondition(condition) && condition.type != "Asleep") appendClause(condition.message, text);
  }
  if (changes(said_.bounds, text)) add(Bounds, std::move(text));
}

void Chronicle::noteFailures(const Reasoning& reasoning) {
  const std::vector<autoscaling::Proposal>& proposals = reasoning.allocation.decision.proposals;
  std::string failing;
  std::string text;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    const autoscaling::Metric& metric = reasoning.autoscaler->policy.metrics[index];
    if (proposals[index].failure.empty() || (metric.isPerPod() && reasoning.currentReplicas() == 0)) continue;
    // The wording of a lasting failure may vary from pass to pass.
    appendClause(describeMetric(metric), failing);
    appendClause(describeMetric(metric) + " failed: " + proposals[index].failure, text);
  }
  if (changes(said_.failures, failing)) add(Metrics, text.empty() ? "no metric fails any more" : text);
}

void Chronicle::noteForecast(const Reasoning& reasoning) {
  using enum forecast::Advice::State;
  const std::optional<forecast::Advice>& advice = reasoning.forecast;
  // These two pass within minutes of a restart.
  if (advice && (advice->state == Recalling || advice->state == NoRecentDemand)) return;
  const std::string text = advice ? describeStanding(*advice, reasoning.autoscaler->forecast) : "";
  if (changes(said_.forecast, text)) add(Forecast, text.empty() ? "the forecast is turned off" : text);
}

void Chronicle::noteTrouble(const Report& report) {
  std::string reasons;
  std::string text;
  for (const AutoscalerCondition& condition : report.conditions) {
    if (!isTrouble(condition) || condition.reason.ends_with("Metric")) continue;
    appendClause(condition.reason, reasons);
    appendClause(condition.reason + ": " + condition.message, text);
  }
  if (changes(said_.trouble, reasons)) add(Trouble, text.empty() ? "the trouble is over" : text);
}

}  // namespace rollscale
