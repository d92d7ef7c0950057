#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <unistd.h>

#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/html/report.h"
#include "k8sclient/manifests/yaml_writer.h"
#include "simulator/scenario/scenario_format.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kMostTextRows = 200;

// Quiet for the first second. On a terminal it rewrites one line; elsewhere it writes one every ten seconds.
class ProgressLine {
 public:
  void show(const std::string& label, double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return;
    next_ = now + (terminal_ ? Duration(200) : Duration(10000));
    shown_ = true;
    std::cerr << fmt::format("{}simulating {}: {:.0f}%{}", terminal_ ? "\r\033[K" : "", label, fraction * 100,
                             terminal_ ? "" : "\n");
  }

  void clear() const {
    if (shown_ && terminal_) std::cerr << "\r\033[K";
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) == 1;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

boost::json::object encodeOutcome(const sim::Outcome& outcome) {
  boost::json::array timeline;
  for (const sim::Entry& entry : outcome.timeline) {
    boost::json::object encoded{{"seconds", entry.at.count() / 1000}, {"text", entry.text}};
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

void printOutcomes(const std::string& title, const std::vector<sim::Outcome>& outcomes,
                   const std::string& format) {
  if (format != "text") {
    boost::json::array policies;
    for (const sim::Outcome& outcome : outcomes) policies.push_back(encodeOutcome(outcome));
    const boost::json::value all{{"title", title}, {"policies", std::move(policies)}};
    print(format == "json" ? formatJson(all) : k8s::formatYaml(all));
    return;
  }
  printLines({title, ""});
  for (const sim::Outcome& outcome : outcomes) {
    printLines({outcome.label});
    printLines(alignColumns(timelineRows(outcome, kMostTextRows), "  "));
    printLines({""});
  }
  printLines(alignColumns(summaryRows(outcomes), ""));
}

}  // namespace

void simulate(const SimulateFlags& flags) {
  const std::filesystem::path path = flags.scenario;
  const sim::Scenario scenario = sim::readScenario(k8s::Manifest::load(path), path.parent_path());
  const std::string title = scenario.title.empty() ? path.filename().string() : scenario.title;
  // Found out now, not after a long run, and without emptying an earlier report.
  if (!flags.report.empty() && !std::ofstream(flags.report, std::ios::app))
    throw k8s::InputError("cannot write to " + flags.report);

  for (const std::string& note : scenario.notes) printNote(note);
  ProgressLine progress;
  std::vector<sim::Outcome> outcomes;
  outcomes.reserve(scenario.contenders.size());
  for (const sim::Contender& contender : scenario.contenders) {
    outcomes.push_back(
        play(scenario, contender, [&](double fraction) { progress.show(contender.label, fraction); }));
  }
  progress.clear();
  printOutcomes(title, outcomes, flags.output);
  if (!flags.report.empty() &&
      !(std::ofstream(flags.report) << renderReport(title, outcomes) << std::flush)) {
    throw std::runtime_error("cannot write to " + flags.report);
  }
}

}  // namespace rollscale::cli
