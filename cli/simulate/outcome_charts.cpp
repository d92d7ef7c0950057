#include "cli/simulate/outcome_charts.h"

#include <algorithm>
#include <functional>
#include <map>

namespace rollscale::cli {
namespace {

using Chosen = std::function<bool(const sim::Frame&, const sim::GroupFrame&)>;

// The ReplicaSets that one colour stands for.
struct Part {
  std::string name;
  Chosen has;
};

bool anyGroup(const sim::Frame& /*frame*/, const sim::GroupFrame& /*group*/) {
  return true;
}

// Each by itself while there are colours enough, or else each pool, or else the newest and the rest.
std::vector<Part> partsOf(const sim::Outcome& outcome) {
  std::map<std::string, std::size_t> ages;
  for (const sim::Frame& frame : outcome.frames) {
    for (const sim::GroupFrame& group : frame.groups) ages.try_emplace(group.name, ages.size());
  }
  std::vector<Part> parts;
  if (ages.size() <= kRevisionColours) {
    parts.resize(ages.size());
    for (const auto& each : ages)
      parts[each.second] = {each.first, [name = each.first](const auto&, const sim::GroupFrame& group) {
                              return group.name == name;
                            }};
    return parts;
  }
  if (outcome.bands.size() > kRevisionColours) return {{"all pools", anyGroup}};
  for (const auto& each : outcome.bands)
    parts.push_back({each.first, [pool = each.first](const auto&, const sim::GroupFrame& group) {
                       return group.pool == pool;
                     }});
  if (parts.size() > 1) return parts;
  const Chosen isOlder = [ages](const sim::Frame& frame, const sim::GroupFrame& group) {
    return std::ranges::any_of(frame.groups, [&](const sim::GroupFrame& other) {
      return ages.at(other.name) > ages.at(group.name);
    });
  };
  return {{"newest revision", std::not_fn(isOlder)}, {"older revisions", isOlder}};
}

std::optional<double> podsIn(const sim::Frame& frame, const Chosen& chosen) {
  Count pods = 0;
  for (const sim::GroupFrame& group : frame.groups) pods += chosen(frame, group) ? group.pods : 0;
  return static_cast<double>(pods);
}

std::optional<double> busiestIn(const sim::Frame& frame, const Chosen& chosen) {
  std::optional<double> ratio;
  for (const sim::GroupFrame& group : frame.groups)
    ratio = chosen(frame, group) ? std::max(ratio, group.ratio) : ratio;
  return ratio;
}

template <typename Read>
std::vector<Trace::Point> pointsOf(const sim::Outcome& outcome, const TimeAxis& axis, const Read& read) {
  std::vector<Trace::Point> points;
  points.reserve(outcome.frames.size());
  for (const sim::Frame& frame : outcome.frames)
    points.push_back({.at = axis.from + frame.at, .value = read(frame)});
  return points;
}

template <typename Read>
double highestOf(const std::vector<sim::Outcome>& outcomes, const Read& read) {
  double highest = 0;
  for (const sim::Outcome& outcome : outcomes) {
    for (const sim::Frame& frame : outcome.frames)
      highest = std::max(highest, read(frame, anyGroup).value_or(0));
  }
  return highest;
}

// Where policies are drawn together, only the scenario's own events are in all their timelines.
std::vector<Chart::Mark> marksOf(std::span<const sim::Outcome> outcomes, const TimeAxis& axis) {
  std::vector<Chart::Mark> marks;
  for (const sim::Entry& entry : outcomes[0].timeline) {
    const auto hasIt = [&](const sim::Outcome& outcome) {
      return std::ranges::any_of(std::ranges::equal_range(outcome.timeline, entry.at, {}, &sim::Entry::at),
                                 [&](const sim::Entry& other) { return other.text == entry.text; });
    };
    if (!entry.label.empty() && std::ranges::all_of(outcomes, hasIt))
      marks.push_back({.at = axis.from + entry.at, .label = entry.label, .detail = entry.text});
  }
  return marks;
}

std::vector<std::pair<Time, Time>> overloadsOf(const sim::Outcome& outcome, const TimeAxis& axis) {
  std::vector<std::pair<Time, Time>> spans;
  for (std::size_t index = 0; index + 1 < outcome.frames.size(); ++index) {
    if (!outcome.frames[index].overloaded) continue;
    const Time from = axis.from + outcome.frames[index].at;
    if (spans.empty() || spans.back().second != from) spans.emplace_back(from, from);
    spans.back().second = axis.from + outcome.frames[index + 1].at;
  }
  return spans;
}

Chart demandChart(const sim::Outcome& outcome, const TimeAxis& axis) {
  const auto demand = [&](std::optional<Count> sim::Frame::* pods) {
    return pointsOf(outcome, axis,
                    [&](const sim::Frame& frame) { return std::optional<double>(frame.*pods); });
  };
  return {.title = "Demand, in pods needed",
          .axis = axis,
          .series = {{.name = "forecast", .colour = policyColour(0), .points = demand(&sim::Frame::forecast)},
                     {.name = "actual", .colour = policyColour(1), .points = demand(&sim::Frame::needed)}},
          .wholeNumbers = true};
}

// It is empty where pools have thresholds that differ.
Chart::Band commonBand(std::span<const sim::Outcome> outcomes) {
  const autoscaling::Tolerance first = outcomes[0].bands.begin()->second;
  for (const sim::Outcome& outcome : outcomes) {
    for (const auto& [pool, band] : outcome.bands) {
      if (band.low != first.low || band.high != first.high) return {.low = 1, .high = 1};
    }
  }
  return {.low = std::max(first.low, 0.0), .high = first.high};
}

}  // namespace

std::vector<Chart> comparisonCharts(const std::vector<sim::Outcome>& outcomes, const TimeAxis& axis) {
  const std::vector<Chart::Mark> marks = marksOf(outcomes, axis);
  Chart load{.title = "Load, in requests a second", .axis = axis, .marks = marks};
  load.series = {{.points = pointsOf(outcomes[0], axis, [](const sim::Frame& frame) { return frame.load; })}};
  if (outcomes.size() == 1) return {load};
  Chart pods{.title = "Pods", .axis = axis, .marks = marks, .wholeNumbers = true};
  Chart usage{.title = "Busiest revision, in multiples of the target",
              .axis = axis,
              .marks = marks,
              .band = commonBand(outcomes)};
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const sim::Outcome& outcome = outcomes[index];
    // Neighbours differ in their dashes too, so that one line does not hide another.
    const bool dashed = (index + (index / kPolicyColours)) % 2 == 1;
    for (const auto& [chart, figure] : {std::pair(&pods, &podsIn), {&usage, &busiestIn}}) {
      chart->series.push_back({.name = outcome.label,
                               .colour = policyColour(index),
                               .style = dashed ? Trace::Style::Dashed : Trace::Style::Line,
                               .points = pointsOf(outcome, axis, [read = figure](const sim::Frame& frame) {
                                 return read(frame, anyGroup);
                               })});
    }
  }
  return {pods, usage, load};
}

std::vector<Chart> policyCharts(const sim::Outcome& outcome, const std::vector<sim::Outcome>& all,
                                const TimeAxis& axis) {
  const std::vector<Chart::Mark> marks = marksOf({&outcome, 1}, axis);
  const std::vector<Part> parts = partsOf(outcome);
  Chart pods{.title = "Pods",
             .axis = axis,
             .marks = marks,
             .leastTop = highestOf(all, podsIn),
             .wholeNumbers = true};
  for (std::size_t index = 0; index < parts.size(); ++index) {
    pods.series.push_back({.name = parts[index].name,
                           .colour = revisionColour(index),
                           .style = Trace::Style::Stacked,
                           .points = pointsOf(outcome, axis, [&](const sim::Frame& frame) {
                             return podsIn(frame, parts[index].has);
                           })});
  }
  pods.series.push_back(
      {.name = "replicas wanted", .points = pointsOf(outcome, axis, [](const sim::Frame& frame) {
                                    return static_cast<double>(frame.replicas);
                                  })});
  std::vector<Chart> charts{pods};
  if (std::ranges::any_of(outcome.frames, [](const sim::Frame& frame) { return frame.forecast.has_value(); }))
    charts.push_back(demandChart(outcome, axis));
  const auto addUsage = [&](std::string title, Chart::Band band, const Chosen& within) {
    Chart& usage = charts.emplace_back(Chart{.title = std::move(title),
                                             .axis = axis,
                                             .marks = marks,
                                             .overloads = overloadsOf(outcome, axis),
                                             .band = band,
                                             .leastTop = highestOf(all, busiestIn)});
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const Chosen chosen = [&](const auto& frame, const auto& group) {
        return within(frame, group) && parts[index].has(frame, group);
      };
      Trace series{.name = parts[index].name,
                   .colour = revisionColour(index),
                   .points = pointsOf(outcome, axis,
                                      [&](const sim::Frame& frame) { return busiestIn(frame, chosen); })};
      if (std::ranges::any_of(series.points,
                              [](const Trace::Point& point) { return point.value.has_value(); }))
        usage.series.push_back(std::move(series));
    }
  };
  const Chart::Band band = commonBand({&outcome, 1});
  if (band.low < band.high || outcome.bands.size() == 1 || outcome.bands.size() > kRevisionColours) {
    addUsage("Usage, in multiples of the target", band, anyGroup);
    return charts;
  }
  for (const auto& each : outcome.bands) {
    addUsage("Pool " + each.first + ", in multiples of its target",
             {.low = each.second.low, .high = each.second.high},
             [&](const auto&, const sim::GroupFrame& group) { return group.pool == each.first; });
  }
  return charts;
}

}  // namespace rollscale::cli
