#include "cli/simulate/summary.h"

#include <fmt/ranges.h>

namespace rollscale::cli {
namespace {

std::string formatPodHours(const sim::Summary& summary) {
  return fmt::format("{:.{}f}", summary.podHours, summary.podHours < 10 ? 2 : 1);
}

std::string formatOverload(const sim::Summary& summary) {
  return formatElapsed(summary.overloaded);
}

// Those that the table shows as equal to the best are named together.
struct Ranking {
  Lines best;
  std::string bestFigure;
  std::string nextFigure;  // empty if all are equal
};

template <typename Figure>
Ranking rank(const std::vector<sim::Outcome>& outcomes, Figure sim::Summary::* figure,
             std::string (*format)(const sim::Summary&)) {
  std::vector<const sim::Outcome*> sorted;
  sorted.reserve(outcomes.size());
  for (const sim::Outcome& outcome : outcomes) sorted.push_back(&outcome);
  std::ranges::sort(sorted, {},
                    [&](const sim::Outcome* each) { return std::pair(each->summary.*figure, each); });
  Ranking ranking{.bestFigure = format(sorted[0]->summary)};
  for (const sim::Outcome* each : sorted) {
    if (format(each->summary) == ranking.bestFigure) {
      ranking.best.push_back(each->label);
    } else if (ranking.nextFigure.empty()) {
      ranking.nextFigure = format(each->summary);
    }
  }
  return ranking;
}

}  // namespace

TimeAxis axisOf(const sim::Scenario& scenario) {
  return {.from = scenario.start,
          .to = scenario.start + scenario.duration,
          .style = scenario.isDated ? TimeAxis::Style::Utc : TimeAxis::Style::Elapsed};
}

std::vector<Lines> summaryRows(const std::vector<sim::Outcome>& outcomes) {
  std::vector<Lines> rows{{"Policy", "Pod-hours", "Time overloaded", "Peak pods", "Direction changes"}};
  for (const auto& outcome : outcomes) {
    const sim::Summary& summary = outcome.summary;
    rows.push_back({outcome.label, formatPodHours(summary), formatOverload(summary),
                    std::to_string(summary.peakPods), std::to_string(summary.directionChanges)});
  }
  return rows;
}

std::string compareOutcomes(const std::vector<sim::Outcome>& outcomes) {
  const Ranking cost = rank(outcomes, &sim::Summary::podHours, formatPodHours);
  const Ranking overload = rank(outcomes, &sim::Summary::overloaded, formatOverload);
  const bool alone = outcomes.size() == 1;
  const std::string cheapest =
      cost.nextFigure.empty() ? fmt::format("{} costs {} pod-hours", alone ? "It" : "Each", cost.bestFigure)
                              : fmt::format("{} cost{} least, at {} pod-hours against {} for the next",
                                            fmt::join(cost.best, " and "), cost.best.size() == 1 ? "s" : "",
                                            cost.bestFigure, cost.nextFigure);
  if (!overload.nextFigure.empty()) {
    return fmt::format("{}, and {} {} overloaded least, for {} against {}.", cheapest,
                       fmt::join(overload.best, " and "), overload.best.size() == 1 ? "is" : "are",
                       overload.bestFigure, overload.nextFigure);
  }
  if (outcomes[0].summary.overloaded == Duration::zero())
    return fmt::format("{}, and {} overloaded.", cheapest, alone ? "is never" : "none is ever");
  return fmt::format("{}, and {}is overloaded for {}.", cheapest, alone ? "" : "each ", overload.bestFigure);
}

std::string describeMeasure(const sim::Scenario& scenario) {
  const bool hasThresholds = std::ranges::any_of(scenario.contenders, [](const sim::Contender& each) {
    return decodeAutoscaler(k8s::Field(each.autoscaler)).pools[0].thresholds.has_value();
  });
  return fmt::format(
      "Overloaded means that no pod serves, or that a revision with traffic is above {}.{}",
      scenario.overloadAt ? fmt::format("{:g}% of its CPU request", *scenario.overloadAt)
                          : fmt::format("the tolerance of the highest target among the policies{}",
                                        hasThresholds ? ", where a pool's cpuMax counts as one" : ""),
      scenario.measureFrom > Duration::zero()
          ? fmt::format(" The figures leave out the first {}.", formatElapsed(scenario.measureFrom))
          : "");
}

Lines timelineRow(const sim::Entry& entry, const TimeAxis& axis) {
  return {axis.format(axis.from + entry.at),
          entry.from && entry.to ? fmt::format("{} -> {}", *entry.from, *entry.to) : "", entry.text};
}

std::vector<Lines> timelineRows(const sim::Outcome& outcome, const TimeAxis& axis, std::size_t most) {
  std::vector<Lines> rows;
  for (const sim::Entry& entry : std::span(outcome.timeline).first(std::min(most, outcome.timeline.size())))
    rows.push_back(timelineRow(entry, axis));
  if (outcome.timeline.size() > most)
    rows.push_back(
        {"", "",
         fmt::format("and {} more, which --report and -o json list", outcome.timeline.size() - most)});
  if (rows.empty()) rows.push_back({"", "", "nothing changed"});
  return rows;
}

}  // namespace rollscale::cli
