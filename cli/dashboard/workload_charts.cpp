#include "cli/dashboard/workload_charts.h"

#include <algorithm>

namespace rollscale::cli {
namespace {

using EntryKind = HistoryEntry::Kind;
using Style = Trace::Style;

std::optional<double> asValue(std::optional<Count> count, double unit = 1) {
  return count ? std::optional(static_cast<double>(*count) * unit) : std::nullopt;
}

// Empty for what the lines already show.
std::string labelOf(const HistoryEntry& entry) {
  const auto has = [&](std::string_view part) { return entry.text.find(part) != std::string::npos; };
  const auto firstOf = [&](std::initializer_list<const char*> words, const char* otherwise) {
    const auto* found = std::ranges::find_if(words, has);
    return found == words.end() ? otherwise : *found;
  };
  if (const std::size_t step = entry.text.find("step ");
      entry.kind == EntryKind::Release && step != std::string::npos)
    return entry.text.substr(step, entry.text.find(" of", step) - step);
  switch (entry.kind) {
    case EntryKind::Release: return has("is over") ? "released" : firstOf({"abort"}, "release");
    case EntryKind::Bounds: return firstOf({"pin", "schedule", "fallback"}, "bounds");
    case EntryKind::Metrics: return "metrics";
    case EntryKind::Trouble: return "trouble";
    case EntryKind::Forecast: return "forecast";
    case EntryKind::Ownership: return has("in charge") ? "takes over" : "observes";
    default: return {};
  }
}

Chart forecastChart(const StoredHistory& history, const TimeAxis& axis) {
  Trace forecast{.name = "forecast", .colour = policyColour(0), .style = Style::Dots};
  Trace needed{.name = "actual", .colour = policyColour(1), .style = Style::Dots};
  for (const HistoryEntry& entry : history.entries) {
    if (entry.at < axis.from || !entry.seen.forecast) continue;
    forecast.points.push_back({.at = entry.at, .value = asValue(entry.seen.forecast)});
    needed.points.push_back({.at = entry.at, .value = asValue(entry.seen.needed)});
  }
  return {.title = "Demand at each entry, in pods needed",
          .axis = axis,
          .series = {forecast, needed},
          .wholeNumbers = true};
}

}  // namespace

std::vector<Chart> historyCharts(const StoredHistory& history, const LiveSamples& samples,
                                 const TimeAxis& axis, std::optional<Chart::Band> band) {
  Trace wanted{.name = "replicas wanted"};
  Trace estimate{.name = "rollscale's estimate", .colour = policyColour(1), .style = Style::Dashed};
  Trace changes{.name = "a change", .style = Style::Dots};
  Trace ready{.name = "ready pods", .colour = revisionColour(2), .style = Style::Dots};
  Trace usage{.name = "at each entry", .colour = policyColour(1), .style = Style::Dots};
  std::vector<Chart::Mark> marks;
  for (const HistoryEntry& entry : history.entries) {
    if (entry.at < axis.from) wanted.points = estimate.points = {};
    wanted.points.push_back({.at = entry.at, .value = asValue(entry.replicas)});
    estimate.points.push_back({.at = entry.at, .value = asValue(entry.estimate)});
    if (entry.at < axis.from) continue;
    const std::string detail = axis.format(entry.at) + ": " + entry.text;
    if (entry.from && entry.kind != EntryKind::Estimated)
      changes.points.push_back({entry.at, asValue(entry.replicas), detail});
    ready.points.push_back({.at = entry.at, .value = asValue(entry.seen.readyPods)});
    usage.points.push_back({.at = entry.at, .value = asValue(entry.seen.usage, 0.01)});
    if (std::string label = labelOf(entry); !label.empty())
      marks.push_back({entry.at, std::move(label), entry.text});
  }
  for (Trace* line : {&wanted, &estimate})
    line->points.push_back({.at = axis.to, .value = line->points.back().value});
  Trace readyNow{.colour = ready.colour};
  Trace usageNow{.name = "while this page was open", .colour = usage.colour};
  for (const LiveSample& sample : samples) {
    readyNow.points.push_back({.at = sample.at, .value = asValue(sample.seen.readyPods)});
    usageNow.points.push_back({.at = sample.at, .value = asValue(sample.seen.usage, 0.01)});
  }
  Chart counts{.title = "Count",
               .axis = axis,
               .series = {ready, readyNow, wanted, changes},
               .marks = marks,
               .wholeNumbers = true};
  if (std::ranges::any_of(estimate.points, [](const Trace::Point& point) { return point.value.has_value(); }))
    counts.series.push_back(std::move(estimate));
  std::vector<Chart> charts{counts};
  if (band) {
    charts.push_back({.title = "Busiest metric, in multiples of its target",
                      .axis = axis,
                      .series = {usage, usageNow},
                      .marks = marks,
                      .band = band});
  }
  if (Chart forecast = forecastChart(history, axis); !forecast.series[0].points.empty())
    charts.push_back(std::move(forecast));
  return charts;
}

std::vector<Chart> liveCharts(const LiveSamples& samples) {
  const Time now = samples.back().at;
  const TimeAxis axis{.from = std::min(samples.front().at, now - std::chrono::minutes(2)),
                      .to = now,
                      .style = TimeAxis::Style::Local};
  const auto pointsOf = [&](const auto& read) {
    // The first sample stands for the moments before it, or there would be nothing to see.
    std::vector<Trace::Point> points{
        {.at = samples.front().at - std::chrono::seconds(5), .value = read(samples.front())}};
    for (const LiveSample& sample : samples) points.push_back({.at = sample.at, .value = read(sample)});
    return points;
  };
  std::vector<std::string> names;
  for (const LiveSample& sample : samples) {
    for (const auto& [name, count] : sample.pods) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  Chart pods{.title = "Pods", .axis = axis, .wholeNumbers = true};
  for (const std::string& name : names) {
    pods.series.push_back({.name = name,
                           .colour = revisionColour(pods.series.size()),
                           .style = Style::Stacked,
                           .points = pointsOf([&](const LiveSample& sample) {
                             return asValue(sample.pods.contains(name) ? sample.pods.at(name) : 0);
                           })});
  }
  pods.series.push_back({.name = "replicas wanted", .points = pointsOf([](const LiveSample& sample) {
                                                      return asValue(sample.replicas);
                                                    })});
  if (std::ranges::none_of(samples,
                           [](const LiveSample& sample) { return sample.cpuMillicores.has_value(); }))
    return {pods};
  return {pods,
          {.title = "CPU of the serving pods, in millicores",
           .axis = axis,
           .series = {{.points = pointsOf([](const LiveSample& sample) { return sample.cpuMillicores; })}}}};
}

}  // namespace rollscale::cli
