#include <cmath>
#include <filesystem>

#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/report_file.h"
#include "cli/simulate/report.h"
#include "cli/simulate/summary.h"
#include "k8sclient/objects/timestamp.h"
#include "simulator/scenario/scenario_format.h"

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

void printOutcomes(const std::string& title, const sim::Scenario& scenario,
                   const std::vector<sim::Outcome>& outcomes, const std::string& format) {
  if (format != "text") {
    boost::json::array policies;
    for (const sim::Outcome& outcome : outcomes) policies.push_back(encodeOutcome(outcome, scenario));
    printData({{"title", title}, {"policies", std::move(policies)}}, format);
    return;
  }
  printLines({title, ""});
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
  const std::filesystem::path path = flags.scenario;
  const sim::Scenario scenario = sim::readScenario(k8s::Manifest::load(path), path.parent_path());
  const std::string title = scenario.title.empty() ? path.filename().string() : scenario.title;
  const ReportFile report(flags.report, scenario.files);

  for (const std::string& note : scenario.notes) printNote(note);
  ProgressLine progress;
  std::vector<sim::Outcome> outcomes;
  outcomes.reserve(scenario.contenders.size());
  for (const sim::Contender& contender : scenario.contenders) {
    outcomes.push_back(play(scenario, contender, {.onProgress = [&](double fraction) {
                              progress.show("simulating " + contender.label, fraction);
                            }}));
  }
  progress.clear();
  if (report) report.write(renderReport(title, scenario, outcomes));
  printOutcomes(title, scenario, outcomes, flags.output);
}

}  // namespace rollscale::cli
