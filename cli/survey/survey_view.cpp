#include "cli/survey/survey_view.h"

#include <cmath>

#include <fmt/ranges.h>

#include "cli/html/markup.h"
#include "reconciler/autoscaler/reasons.h"

namespace rollscale::cli {
namespace {

using Verdict = Gain::Verdict;

// Adding 0 turns -0 into 0.
double rounded(double value, int digits) {
  const double unit = std::pow(10, digits);
  return (std::round(value * unit) / unit) + 0.0;
}

std::string formatSaving(const Saving& saving, int digits) {
  const auto format = [&](double value) { return fmt::format("{:.{}f}", rounded(value, digits), digits); };
  if (format(saving.least) == format(saving.most)) return format(saving.mean);
  return fmt::format("{} ({} to {})", format(saving.mean), format(saving.least), format(saving.most));
}

std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::Gain: return "gain";
    case Verdict::NoGain: return "no gain";
    case Verdict::Loss: return "no gain, and worse";
    case Verdict::Unknown: return "not known";
  }
  return {};
}

Lines assumptionsOf(const Gain& gain) {
  return gain.cases.empty() ? Lines() : assumptionsFor(gain.subject);
}

Lines rowOf(const Gain& gain) {
  const bool played = !gain.cases.empty();
  std::string why = fmt::format("{}: {}", nameOf(gain.verdict), gain.reason);
  if (const Lines assumed = assumptionsOf(gain); !assumed.empty())
    why += fmt::format(" (if {})", fmt::join(assumed, ", and "));
  return {gain.subject.key.text(),
          gain.subject.replicas < 0 ? "" : std::to_string(gain.subject.replicas),
          played ? formatSaving(gain.podHours, 2) : "",
          played ? fmt::format("{:.0f}%", rounded(100 * gain.podHours.mean / gain.stockPodHours, 0)) : "",
          played ? formatSaving(gain.overloadedMinutes, 1) : "",
          why};
}

std::string headline(const std::vector<Gain>& gains) {
  double podHours = 0;
  double minutes = 0;
  for (const Gain& gain : gains) {
    if (gain.verdict != Verdict::Gain) continue;
    podHours += gain.podHours.mean;
    minutes += gain.overloadedMinutes.mean;
  }
  const auto gainers = std::ranges::count(gains, Verdict::Gain, &Gain::verdict);
  if (gainers == 0) return "No workload is seen to gain.";
  const std::string overload =
      std::abs(minutes) < 1
          ? "about the same overload"
          : fmt::format("{:.0f} minutes {} overload", std::abs(minutes), minutes < 0 ? "more" : "less");
  return fmt::format(
      "{} of {} would gain. One release of each would take about {:.1f} pod-hours {}, with {}.", gainers,
      gains.size(), std::abs(podHours), podHours < 0 ? "more" : "less", overload);
}

boost::json::object encodeSaving(const Saving& saving) {
  return {{"mean", rounded(saving.mean, 3)},
          {"least", rounded(saving.least, 3)},
          {"most", rounded(saving.most, 3)}};
}

boost::json::object encodeSide(const sim::Summary& summary, Count peak) {
  return {{"podHours", rounded(summary.podHours, 3)},
          {"overloadedSeconds", summary.overloaded.count() / 1000},
          {"peakReplicas", peak}};
}

boost::json::array encodeUsage(const Subject& subject) {
  boost::json::array all;
  for (const std::optional<Usage>& usage : {subject.cpu, subject.memory, subject.traffic}) {
    if (!usage) continue;
    all.push_back(boost::json::object{{"metric", describeMetric(usage->metric)},
                                      {"ratio", rounded(usage->ratio, 3)},
                                      {"source", k8s::enumName(usage->source)}});
  }
  return all;
}

boost::json::object encodeGain(const Gain& gain) {
  const Subject& subject = gain.subject;
  boost::json::object encoded{{"namespace", subject.key.ns},
                              {"name", subject.key.name},
                              {"kind", subject.kind},
                              {"scaledBy", subject.scaler},
                              {"verdict", k8s::enumName(gain.verdict)},
                              {"reason", gain.reason}};
  if (gain.cases.empty()) return encoded;
  boost::json::array cases;
  for (std::size_t index = 0; index < gain.cases.size(); ++index) {
    const Played& played = gain.cases[index];
    cases.push_back(boost::json::object{{"name", kCases.at(index).name},
                                        {"hpa", encodeSide(played.stock, played.stockPeak)},
                                        {"rollscale", encodeSide(played.ours, played.ourPeak)}});
  }
  const Lines assumed = assumptionsOf(gain);
  encoded.insert({{"replicas", subject.replicas},
                  {"score", rounded(gain.score, 3)},
                  {"podHoursSaved", encodeSaving(gain.podHours)},
                  {"overloadedMinutesSaved", encodeSaving(gain.overloadedMinutes)},
                  {"usage", encodeUsage(subject)},
                  {"assumptions", boost::json::array(assumed.begin(), assumed.end())},
                  {"cases", std::move(cases)}});
  return encoded;
}

}  // namespace

Lines describeSurvey(const std::vector<Gain>& gains) {
  std::vector<Lines> rows{
      {"WORKLOAD", "REPLICAS", "POD-HOURS SAVED", "SHARE", "OVERLOADED MINUTES SAVED", "WHY"}};
  std::ranges::transform(gains, std::back_inserter(rows), rowOf);
  Lines lines = alignColumns(rows, "");
  lines.insert(lines.end(), {"", headline(gains), ""});
  std::ranges::move(commonAssumptions(), std::back_inserter(lines));
  return lines;
}

boost::json::object encodeSurvey(const std::vector<Gain>& gains) {
  boost::json::array workloads;
  std::ranges::transform(gains, std::back_inserter(workloads), encodeGain);
  const Lines assumed = commonAssumptions();
  return {{"assumptions", boost::json::array(assumed.begin(), assumed.end())},
          {"workloads", std::move(workloads)}};
}

std::string renderSurvey(const std::vector<Gain>& gains) {
  constexpr std::string_view kTitle = "What rollscale would change in a release";
  std::vector<Row> rows;
  rows.reserve(gains.size());
  for (const Gain& gain : gains) rows.push_back(cellsOf(rowOf(gain)));
  Html assumed;
  for (const std::string& sentence : commonAssumptions()) assumed += html("<li>{}</li>", sentence);
  return page(
      kTitle,
      html("<main><h1>{}</h1><p class=\"lead\">{}</p>{}<h2>What was assumed</h2><ul>{}</ul></main>", kTitle,
           headline(gains),
           table({"Workload", "Replicas", "Pod-hours saved", "Share", "Overloaded minutes saved", "Why"},
                 rows),
           assumed));
}

}  // namespace rollscale::cli
