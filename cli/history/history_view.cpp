#include "cli/history/history_view.h"

#include <cmath>
#include <ranges>

#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "cli/time_axis.h"
#include "k8sclient/objects/enums.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::cli {
namespace {

// The real count and the estimate, over the time in which there were both.
struct Observed {
  Duration observed{};
  double actualPodHours = 0;
  double estimatedPodHours = 0;
  double podHoursAbove = 0;  // of the estimate over the real count
};

Observed compare(const StoredHistory& history, Stretch stretch) {
  const std::vector<HistoryEntry>& entries = history.entries;
  Observed sums;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const HistoryEntry& entry = entries[index];
    const Time end = index + 1 < entries.size() ? entries[index + 1].at
                                                : std::min(stretch.now, history.savedAt + kObserverHeartbeat);
    const Duration length = end - std::max(entry.at, stretch.since);
    if (!entry.estimate || length <= Duration::zero()) continue;
    const double hours = std::chrono::duration<double, std::ratio<3600>>(length).count();
    sums.observed += length;
    sums.actualPodHours += hours * static_cast<double>(entry.replicas);
    sums.estimatedPodHours += hours * static_cast<double>(*entry.estimate);
    sums.podHoursAbove += hours * static_cast<double>(std::max<Count>(*entry.estimate - entry.replicas, 0));
  }
  return sums;
}

auto entriesIn(const StoredHistory& history, Stretch stretch) {
  return history.entries |
         std::views::filter([stretch](const HistoryEntry& entry) { return entry.at >= stretch.since; });
}

bool lacksOlderEntries(const StoredHistory& history, Stretch stretch) {
  return history.olderWereDropped && (history.entries.empty() || history.entries[0].at >= stretch.since);
}

Lines rowOfEntry(const HistoryEntry& entry, bool withEstimate, bool withForecast) {
  const bool isEstimate = entry.kind == HistoryEntry::Kind::Estimated;
  const auto cell = [&](Count count, bool changed) {
    return changed && entry.from ? fmt::format("{} -> {}", *entry.from, count) : std::to_string(count);
  };
  Lines row{formatLocally(entry.at), cell(entry.replicas, !isEstimate)};
  if (withEstimate) row.push_back(entry.estimate ? cell(*entry.estimate, isEstimate) : "");
  for (const std::optional<Count>& pods : {entry.seen.forecast, entry.seen.needed}) {
    if (withForecast) row.push_back(pods ? std::to_string(*pods) : "");
  }
  row.push_back(entry.text);
  return row;
}

double hundredths(double value) {
  return std::round(value * 100) / 100;
}

}  // namespace

Lines describeHistory(const StoredHistory& history, Stretch stretch) {
  const Observed sums = compare(history, stretch);
  const bool observed = sums.observed > Duration::zero();
  const bool forecasts = std::ranges::any_of(
      entriesIn(history, stretch), [](const HistoryEntry& entry) { return entry.seen.forecast.has_value(); });
  std::vector<Lines> rows{{"TIME", "REPLICAS"}};
  if (observed) rows[0].emplace_back("ESTIMATE");
  if (forecasts) rows[0].insert(rows[0].end(), {"FORECAST", "NEEDED"});
  rows[0].emplace_back("WHAT");
  for (const HistoryEntry& entry : entriesIn(history, stretch))
    rows.push_back(rowOfEntry(entry, observed, forecasts));
  Lines lines = rows.size() > 1 ? alignColumns(rows, "") : Lines{"Nothing happened in that time."};
  if (lacksOlderEntries(history, stretch))
    lines.insert(lines.begin(),
                 "Older entries were dropped, as the history was full or its checkpoint was deleted.");
  if (history.damagedPages > 0)
    lines.push_back(fmt::format("Entries are missing, because {} of the history's pages cannot be read.",
                                history.damagedPages));
  if (!observed) return lines;
  const double below = sums.actualPodHours - sums.estimatedPodHours + sums.podHoursAbove;
  lines.insert(
      lines.end(),
      {"",
       fmt::format("It observed for {}. The real count came to {:.2f} pod-hours, and its estimate to {:.2f}.",
                   formatElapsed(sums.observed), sums.actualPodHours, sums.estimatedPodHours),
       fmt::format("It would have left out {:.2f} pod-hours, and added {:.2f} at other times.",
                   std::max(below, 0.0), sums.podHoursAbove)});
  return lines;
}

boost::json::object encodeHistory(const StoredHistory& history, Stretch stretch) {
  boost::json::array decisions;
  boost::json::array events;
  for (const HistoryEntry& entry : entriesIn(history, stretch)) {
    boost::json::object encoded{{"time", k8s::formatTime(entry.at)}, {"kind", k8s::enumName(entry.kind)}};
    if (entry.from) {
      encoded["from"] = *entry.from;
      encoded["to"] =
          entry.kind == HistoryEntry::Kind::Estimated ? entry.estimate.value_or(0) : entry.replicas;
    }
    encoded["reason"] = entry.text;
    encoded["replicas"] = entry.replicas;
    if (entry.estimate) encoded["estimate"] = *entry.estimate;
    if (entry.seen.readyPods) encoded["readyPods"] = *entry.seen.readyPods;
    if (entry.seen.forecast) encoded["forecast"] = *entry.seen.forecast;
    if (entry.seen.needed) encoded["needed"] = *entry.seen.needed;
    (entry.from ? decisions : events).push_back(std::move(encoded));
  }
  boost::json::object all{{"olderEntriesDropped", lacksOlderEntries(history, stretch)},
                          {"damagedPages", history.damagedPages},
                          {"decisions", std::move(decisions)},
                          {"events", std::move(events)}};
  if (const Observed sums = compare(history, stretch); sums.observed > Duration::zero()) {
    all["observed"] = {{"seconds", sums.observed.count() / 1000},
                       {"actualPodHours", hundredths(sums.actualPodHours)},
                       {"estimatedPodHours", hundredths(sums.estimatedPodHours)},
                       {"podHoursSaved", hundredths(sums.actualPodHours - sums.estimatedPodHours)}};
  }
  return all;
}

}  // namespace rollscale::cli
