#include "cli/simulate/report.h"

#include "cli/simulate/outcome_charts.h"
#include "cli/simulate/summary.h"

namespace rollscale::cli {
namespace {

// A browser lays out only the parts that are open, so a timeline can be of any length.
constexpr std::size_t kRowsInPart = 1000;
constexpr std::size_t kMostRowsShownAtOnce = 30;

Html renderTimeline(const std::vector<sim::Entry>& timeline, const TimeAxis& axis) {
  if (timeline.empty()) return html("<p>Nothing changed.</p>");
  Html parts;
  for (std::size_t first = 0; first < timeline.size(); first += kRowsInPart) {
    const std::span part = std::span(timeline).subspan(first, std::min(kRowsInPart, timeline.size() - first));
    std::vector<Row> rows;
    for (const sim::Entry& entry : part) rows.push_back(cellsOf(timelineRow(entry, axis)));
    parts +=
        html("<details{}><summary>Timeline from {} to {}: {} {}</summary>{}</details>",
             timeline.size() <= kMostRowsShownAtOnce ? " open" : "", axis.format(axis.from + part.front().at),
             axis.format(axis.from + part.back().at), part.size(), part.size() == 1 ? "entry" : "entries",
             table({"Time", "Replicas", "Why"}, rows));
  }
  return parts;
}

std::string describePlots(const sim::Scenario& scenario, const sim::Outcome& outcome) {
  const TimeAxis axis = axisOf(scenario);
  const std::string span =
      scenario.isDated ? fmt::format("It runs from {} to {}.", axis.format(axis.from), axis.format(axis.to))
                       : fmt::format("It runs for {}.", formatElapsed(scenario.duration));
  return fmt::format("{} Plots show the peak of each {}.", span, formatElapsed(outcome.frames.at(1).at));
}

}  // namespace

std::string renderReport(const sim::Scenario& scenario, const std::vector<sim::Outcome>& outcomes) {
  const TimeAxis axis = axisOf(scenario);
  const std::vector<Lines> summary = summaryRows(outcomes);
  std::vector<Row> rows;
  std::ranges::transform(std::span(summary).subspan(1), std::back_inserter(rows), cellsOf);
  Html sections;
  for (const sim::Outcome& outcome : outcomes) {
    sections += html("<section><h2>{}</h2>{}{}</section>", outcome.label,
                     render(policyCharts(outcome, outcomes, axis)), renderTimeline(outcome.timeline, axis));
  }
  return page(
      scenario.title,
      html(R"(<main><h1>{}</h1><p class="lead">{}</p>{}<p class="soft">{} {}</p>{}{}</main>)", scenario.title,
           compareOutcomes(outcomes), table(summary[0], rows), describeMeasure(scenario),
           describePlots(scenario, outcomes[0]), render(comparisonCharts(outcomes, axis)), sections));
}

}  // namespace rollscale::cli
