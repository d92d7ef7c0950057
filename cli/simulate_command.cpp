#include <atomic>
#include <cmath>
#include <numeric>

#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/parallel.h"
#include "cli/progress_line.h"
#include "cli/report_file.h"
#include "cli/scenario_file.h"
#include "cli/simulate/report.h"
#include "cli/simulate/summary.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostTextRows = 200;

boost::json::object encodeOutcome(const sim::Outcome& outcome, const sim::Scenario& scenario) {
  boost::json::array timeline;
  for (const sim::Entry& entry : outcome.timeline) {
    boost::json::object encoded{{"seconds", entry.at.count() / 1000}, {"text", entry.text}};
    if (scenario.isDated) encoded["time"] = k8s::formatTime(scenario.start + entry.at);
    if (entry.from && entry.to) encoded.insert({{"from", *entry.from}, {"to", *entry.to}});
    timeline.push_back(std::move(encoded));
  }
  const sim::Summary& summary = outcome.summary;
  return {{"name", outcome.label},
          {"summary",
           {{"podHours", std::round(summary.podHours * 1000) / 1000},
            {"overloadedSeconds", summary.overloaded.count() / 1000},
            {"peakPods", summary.peakPods},
            {"directionChanges", summary.directionChanges},
            {"finalReplicas", outcome.frames.back().replicas}}},
          {"timeline", std::move(timeline)}};
}

void printOutcomes(const sim::Scenario& scenario, const std::vector<sim::Outcome>& outcomes,
                   const std::string& format) {
  if (format != "text") {
    boost::json::array policies;
    for (const sim::Outcome& outcome : outcomes) policies.push_back(encodeOutcome(outcome, scenario));
    printData({{"title", scenario.title}, {"policies", std::move(policies)}}, format);
    return;
  }
  printLines({scenario.title, ""});
  for (const sim::Outcome& outcome : outcomes) {
    printLines({outcome.label});
    printLines(alignColumns(timelineRows(outcome, axisOf(scenario), kMostTextRows), "  "));
    printLines({""});
  }
  printLines(alignColumns(summaryRows(outcomes), ""));
  printLines({"", compareOutcomes(outcomes), describeMeasure(scenario)});
}

}  // namespace

void simulate(const SimulateFlags& flags) {
  const sim::Scenario scenario = loadScenario(flags.scenario, flags.prometheusServers);
  const ReportFile report(flags.report, scenario.files);
  ProgressLine progress;
  std::vector<sim::Outcome> outcomes(scenario.contenders.size());
  std::vector<std::atomic<double>> fractions(outcomes.size());
  forEachInParallel(
      outcomes.size(),
      [&](std::size_t index) {
        outcomes[index] = play(scenario, scenario.contenders[index],
                               {.onProgress = [&](double done) { fractions[index] = done; }});
        fractions[index] = 1;
      },
      [&] {
        progress.show("simulating", std::accumulate(fractions.begin(), fractions.end(), 0.0) /
                                        static_cast<double>(fractions.size()));
      });
  progress.clear();
  if (report) report.write(renderReport(scenario, outcomes));
  printOutcomes(scenario, outcomes, flags.output);
}

}  // namespace rollscale::cli
