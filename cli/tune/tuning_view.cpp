#include "cli/tune/tuning_view.h"

#include <cmath>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "cli/html/chart.h"
#include "cli/simulate/summary.h"
#include "cli/tune/settings.h"
#include "k8sclient/manifests/yaml_writer.h"

namespace rollscale::cli {
namespace {

bool isSamePolicy(const Candidate& left, const Candidate& right) {
  return left.autoscaler == right.autoscaler;
}

double percentOverloaded(const sim::Cost& cost, Duration length) {
  return 100 * minutesIn(cost.overloaded) / minutesIn(length);
}

Lines costCells(const sim::Cost& cost, Duration length) {
  return {fmt::format("{:.{}f}", cost.podHours, cost.podHours < 100 ? 1 : 0),
          fmt::format("{} ({:.2f}%)",
                      formatElapsed(cost.overloaded > std::chrono::hours(1)
                                        ? std::chrono::round<std::chrono::minutes>(cost.overloaded)
                                        : cost.overloaded),
                      percentOverloaded(cost, length))};
}

// Headings, then the curve, with the present policy where its cost puts it.
std::vector<Lines> tradeOffRows(const Tuning& tuning) {
  std::vector<Candidate> all = tuning.curve;
  if (std::ranges::none_of(all, [&](const Candidate& each) { return isSamePolicy(each, tuning.present); }))
    all.push_back(tuning.present);
  std::ranges::sort(all, {}, [](const Candidate& each) { return each.earlier.podHours; });
  std::vector<Lines> rows{{"Policy", "Target", "Min", "Scale up", "Scale down", "Pod-hours", "Overloaded",
                           "Later pod-hours", "Later overloaded"}};
  for (const Candidate& each : all) {
    Lines& row = rows.emplace_back(1, isSamePolicy(each, tuning.recommended) ? "recommended" : "");
    if (isSamePolicy(each, tuning.present)) row[0] = "present";
    for (const Lines& cells :
         {describeSettings(each.autoscaler), costCells(each.earlier, tuning.split - tuning.from),
          costCells(each.later, tuning.until - tuning.split)})
      row.insert(row.end(), cells.begin(), cells.end());
  }
  return rows;
}

std::string describeMethod(const Tuning& tuning) {
  return fmt::format("{} policies were tried on {} of load. The {} after that were kept back to judge them.",
                     tuning.tried,
                     formatElapsed(std::chrono::round<std::chrono::hours>(tuning.split - tuning.from)),
                     formatElapsed(tuning.until - tuning.split));
}

std::string describeChoice(const Tuning& tuning) {
  if (!tuning.meetsBudget)
    return fmt::format(
        "None of them keeps to a budget of {:.3g}% of the time. The recommended one is overloaded least; see "
        "whether maxReplicas holds it back.",
        100 * tuning.budget.value_or(0));
  if (isSamePolicy(tuning.recommended, tuning.present))
    return "None of them is better than the present policy.";
  if (tuning.budget)
    return fmt::format(
        "The recommended one is the cheapest within a budget of {:.3g}% of the time overloaded.",
        100 * *tuning.budget);
  return "The recommended one gains most evenly on the present one, in cost and in overload. For a budget of "
         "your own, give --overload.";
}

std::string describeConfirmation(const Tuning& tuning) {
  const Duration length = tuning.until - tuning.split;
  const Lines ours = costCells(tuning.recommendedSimulated, length);
  const Lines present = costCells(tuning.presentSimulated, length);
  std::string text =
      fmt::format("Simulated in full on the later load, it costs {} pod-hours and is overloaded for {}.",
                  ours[0], ours[1]);
  if (!isSamePolicy(tuning.recommended, tuning.present))
    text += fmt::format(" The present policy costs {} and is overloaded for {}.", present[0], present[1]);
  const std::string doubt = doubtAbout(tuning);
  return doubt.empty() ? text : text + " Beware: " + doubt + ".";
}

boost::json::object encodeCost(const sim::Cost& cost) {
  return {{"podHours", std::round(cost.podHours * 1000) / 1000},
          {"overloadedSeconds", cost.overloaded.count() / 1000}};
}

boost::json::object encodeCandidate(const Candidate& candidate) {
  return {{"earlier", encodeCost(candidate.earlier)},
          {"later", encodeCost(candidate.later)},
          {"policy", candidate.manifest}};
}

Curve curveOf(const Tuning& tuning, std::string title, sim::Cost Candidate::* cost, Duration length) {
  const auto pointOf = [&](const Candidate& each) {
    const Lines settings = describeSettings(each.autoscaler);
    return Curve::Point{.x = (each.*cost).podHours,
                        .y = percentOverloaded(each.*cost, length),
                        .detail = fmt::format("target {}, at least {}; up {}; down {}", settings[0],
                                              settings[1], settings[2], settings[3])};
  };
  Curve curve{
      .title = std::move(title) + ": % of the time overloaded, by pod-hours",
      .marked = {{.name = "present", .colour = policyColour(0), .point = pointOf(tuning.present)},
                 {.name = "recommended", .colour = policyColour(1), .point = pointOf(tuning.recommended)}}};
  std::ranges::transform(tuning.curve, std::back_inserter(curve.points), pointOf);
  return curve;
}

}  // namespace

std::string doubtAbout(const Tuning& tuning) {
  const Duration overloaded = tuning.recommendedSimulated.overloaded;
  if (!tuning.meetsBudget) return "no policy keeps to the budget";
  if (tuning.budget)
    return overloaded > *tuning.budget * (tuning.until - tuning.split)
               ? "on the later load it is over the budget"
               : "";
  if (overloaded > tuning.presentSimulated.overloaded)
    return "on the later load it is overloaded for longer than the present policy";
  const bool costsMore = tuning.recommendedSimulated.podHours > tuning.presentSimulated.podHours;
  return costsMore ? "on the later load it costs more than the present policy" : "";
}

Lines describeTuning(const sim::Scenario& scenario, const Tuning& tuning) {
  Lines lines{scenario.title, "", describeMethod(tuning), ""};
  std::ranges::move(alignColumns(tradeOffRows(tuning), ""), std::back_inserter(lines));
  lines.insert(lines.end(),
               {"", describeMeasure(scenario), describeChoice(tuning), describeConfirmation(tuning), ""});
  Lines policy;
  boost::split(policy, k8s::formatYaml(tuning.recommended.manifest), boost::is_any_of("\n"));
  lines.insert(lines.end(), policy.begin(), policy.end() - 1);
  return lines;
}

boost::json::object encodeTuning(const Tuning& tuning) {
  boost::json::array curve;
  for (const Candidate& each : tuning.curve) curve.push_back(encodeCandidate(each));
  boost::json::object present = encodeCandidate(tuning.present);
  boost::json::object recommended = encodeCandidate(tuning.recommended);
  present["simulated"] = encodeCost(tuning.presentSimulated);
  recommended["simulated"] = encodeCost(tuning.recommendedSimulated);
  return {{"policiesTried", tuning.tried},
          {"laterFromSeconds", tuning.split.count() / 1000},
          {"budgetPercent", tuning.budget ? boost::json::value(100 * *tuning.budget) : nullptr},
          {"confirmed", doubtAbout(tuning).empty()},
          {"present", std::move(present)},
          {"recommended", std::move(recommended)},
          {"curve", std::move(curve)}};
}

std::string renderTuning(const sim::Scenario& scenario, const Tuning& tuning) {
  const std::vector<Lines> cells = tradeOffRows(tuning);
  std::vector<Row> rows;
  std::ranges::transform(std::span(cells).subspan(1), std::back_inserter(rows), cellsOf);
  const std::vector<Curve> curves{
      curveOf(tuning, "Earlier load", &Candidate::earlier, tuning.split - tuning.from),
      curveOf(tuning, "Later load", &Candidate::later, tuning.until - tuning.split)};
  return page(
      scenario.title,
      html(
          R"(<main><h1>{}</h1><p class="lead">{} {}</p>{}{}<p class="soft">{} {}</p><h2>The recommended policy</h2><pre>{}</pre></main>)",
          scenario.title, describeChoice(tuning), describeConfirmation(tuning), render(curves),
          table(cells[0], rows), describeMethod(tuning), describeMeasure(scenario),
          k8s::formatYaml(tuning.recommended.manifest)));
}

}  // namespace rollscale::cli
