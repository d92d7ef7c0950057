#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/report_file.h"
#include "cli/scenario_file.h"
#include "cli/tune/tuning_view.h"
#include "simulator/scenario/dates.h"
#include "simulator/scenario/series_cells.h"

namespace rollscale::cli {
namespace {

// A bare number could be meant either way, unless it is 0.
std::optional<double> parseBudget(std::string text) {
  std::erase(text, ' ');
  if (text.empty()) return std::nullopt;
  std::optional<double> share;
  if (text.ends_with('%')) {
    if (const auto percent = sim::parseReal(std::string_view(text).substr(0, text.size() - 1)))
      share = *percent / 100;
  } else if (const std::optional<Duration> daily = sim::parseSpan(text)) {
    share = minutesIn(*daily) / minutesIn(std::chrono::days(1));
  }
  if (!share || *share < 0 || *share > 1)
    throw k8s::InputError("--overload takes a percentage such as 0.1%, or a time a day such as 90s, not \"" +
                          text + '"');
  return share;
}

const sim::Contender& choosePolicy(const std::vector<sim::Contender>& all, const std::string& part) {
  Lines labels;
  std::vector<const sim::Contender*> matches;
  for (const sim::Contender& each : all) {
    if (each.label == part) return each;
    labels.push_back(each.label);
    if (each.label.find(part) != std::string::npos) matches.push_back(&each);
  }
  if (part.empty() && all.size() > 1)
    printNote(fmt::format("tuning {}; --policy chooses among {}", labels[0], fmt::join(labels, ", ")));
  if (!part.empty() && matches.size() != 1)
    throw k8s::InputError(fmt::format("--policy must match one of {}", fmt::join(labels, ", ")));
  return *matches[0];
}

}  // namespace

void tune(const TuneFlags& flags) {
  const std::optional<double> budget = parseBudget(flags.overload);
  const sim::Scenario scenario = loadScenario(flags.scenario, flags.prometheusServers);
  const ReportFile report(flags.report, scenario.files);
  const sim::Contender& present = choosePolicy(scenario.contenders, flags.policy);
  if (!scenario.events.empty())
    printNote("the search leaves the scenario's events out; the full simulation at its end has them");
  ProgressLine progress;
  const Tuning tuning = tunePolicy(scenario, present, budget, [&](double fraction) {
    progress.show("tuning " + present.label, fraction);
  });
  progress.clear();
  for (const std::string& assumption : tuning.assumptions) printNote(assumption);
  if (const std::string doubt = doubtAbout(tuning); !doubt.empty() && flags.output != "text")
    printNote(doubt);
  if (report) report.write(renderTuning(scenario, tuning));
  if (flags.output == "text") {
    printLines(describeTuning(scenario, tuning));
  } else if (flags.output == "json") {
    printData(encodeTuning(tuning), flags.output);
  } else {
    printData(tuning.recommended.manifest, flags.output);
  }
}

}  // namespace rollscale::cli
