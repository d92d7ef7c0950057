#include "simulator/harness/tenant_referee.h"

#include <fmt/core.h>

namespace rollscale::harness {
namespace {

using namespace std::chrono_literals;

// Passes come this far apart, and a restart shifts them.
constexpr Duration kBetweenPasses = 18s;

}  // namespace

Violation checkPolicies(const Tenant& tenant, const Episode& episode) {
  for (std::size_t index = 0; index < episode.changes.size(); ++index) {
    const CountChange& change = episode.changes[index];
    const bool down = change.to < change.from;
    if (down != (episode.load < episode.loadBefore)) return "the count moved against the load";
    if (down && change.to < episode.load) return "the count fell below the need";
    // The last proposal for the old load may be one pass older than the change.
    if (down && change.at + kBetweenPasses < std::chrono::seconds(tenant.windowSeconds))
      return "it shrank within its window";
    if (index > 0 && change.at - episode.changes[index - 1].at < 15s)
      return "two writes were less than a sync period apart";
    Count withinMinute = 0;
    for (const CountChange& earlier : std::span(episode.changes).first(index + 1))
      withinMinute += change.at - earlier.at < 1min ? std::abs(earlier.to - earlier.from) : 0;
    const int limit = down ? tenant.podsDownEachMinute : tenant.podsUpEachMinute;
    if (limit > 0 && withinMinute > limit)
      return fmt::format("it moved by {} in a minute, of {} allowed", withinMinute, limit);
  }
  return std::nullopt;
}

Violation checkSameDecisions(const Episode& undisturbed, const Episode& episode) {
  if (!std::ranges::equal(undisturbed.changes, episode.changes, {}, &CountChange::to, &CountChange::to))
    return "it chose other counts than an undisturbed operator";
  // A window can begin later by a shifted pass and by the time from the last pass to the kill. Each write can
  // then come a pass later.
  Duration slack = 2 * kBetweenPasses;
  for (std::size_t index = 0; index < episode.changes.size(); ++index) {
    const CountChange& change = episode.changes[index];
    slack += kBetweenPasses;
    if (std::chrono::abs(change.at - undisturbed.changes[index].at) > change.downtime + slack)
      return fmt::format("it chose {} at another time than an undisturbed operator", change.to);
  }
  return std::nullopt;
}

}  // namespace rollscale::harness
