#include "cli/html/report.h"

#include "cli/html/plots.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostReportRows = 5000;

}  // namespace

std::vector<Lines> summaryRows(const std::vector<sim::Outcome>& outcomes) {
  std::vector<Lines> rows{{"Policy", "Pod-hours", "Time overloaded", "Peak pods", "Direction changes"}};
  for (const auto& outcome : outcomes) {
    const sim::Summary& summary = outcome.summary;
    rows.push_back({outcome.label, fmt::format("{:.1f}", summary.podHours), formatElapsed(summary.overloaded),
                    std::to_string(summary.peakPods), std::to_string(summary.directionChanges)});
  }
  return rows;
}

std::vector<Lines> timelineRows(const sim::Outcome& outcome, std::size_t most) {
  std::vector<Lines> rows;
  for (const sim::Entry& entry : std::span(outcome.timeline).first(std::min(most, outcome.timeline.size()))) {
    rows.push_back({formatElapsed(entry.at),
                    entry.from && entry.to ? fmt::format("{} -> {}", *entry.from, *entry.to) : "",
                    entry.text});
  }
  if (outcome.timeline.size() > most)
    rows.push_back({"", "", fmt::format("and {} more, which -o json lists", outcome.timeline.size() - most)});
  if (rows.empty()) rows.push_back({"", "", "nothing changed"});
  return rows;
}

std::string renderReport(const std::string& title, const std::vector<sim::Outcome>& outcomes) {
  Scales scales;
  for (const sim::Outcome& outcome : outcomes) scales.cover(outcome);
  Html columns;
  for (const sim::Outcome& outcome : outcomes) {
    columns += html("<section><h2>{}</h2>{}{}{}{}</section>", outcome.label, plotPods(outcome, scales),
                    plotUtilization(outcome, scales), plotLoad(outcome, scales),
                    table({"Time", "Replicas", "Why"}, rowsOf(timelineRows(outcome, kMostReportRows))));
  }
  const std::vector<Lines> summary = summaryRows(outcomes);
  return page(
      title,
      html(R"(<main><h1>{}</h1>{}<div class="columns">{}</div></main>)", title,
           table({summary[0].begin(), summary[0].end()}, rowsOf(std::span(summary).subspan(1))), columns));
}

}  // namespace rollscale::cli
