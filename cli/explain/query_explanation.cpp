#include "cli/explain/query_explanation.h"

#include <set>

#include <boost/algorithm/string/trim_all.hpp>
#include <boost/json/value.hpp>
#include <fmt/ranges.h>

#include "reconciler/records/api_enums.h"

namespace rollscale::cli {
namespace {

struct JudgedSeries {
  const Series* series = nullptr;
  std::string leftOutFor;  // empty if it was used
};

std::string whyLeftOut(const Series& series, const Reasoning& reasoning, const SeriesUse& use) {
  const autoscaling::Scope scope = reasoning.autoscaler->policy.metrics.at(use.metric).query->scope;
  if (!use.answer->failure.empty()) return "the answer as a whole cannot be used";
  if (scope != autoscaling::Scope::Workload && !series.ns.empty() &&
      series.ns != *reasoning.autoscaler->meta.ns)
    return "of another namespace";
  if (!flawOf(series).empty()) return std::string(flawOf(series));
  return scope == autoscaling::Scope::Pod ? "not of its pods" : "not of its revisions";
}

// Pools share one answer.
std::vector<JudgedSeries> judge(const Reasoning& reasoning, std::size_t metric) {
  const SeriesUse* any = nullptr;
  std::set<std::size_t> used;
  for (const SeriesUse& use : reasoning.observation.series) {
    if (use.metric != metric || (any && any->answer != use.answer)) continue;
    any = &use;
    used.insert(use.used.begin(), use.used.end());
  }
  std::vector<JudgedSeries> judged;
  for (std::size_t index = 0; any && index < any->answer->series.size(); ++index) {
    const Series& series = any->answer->series[index];
    judged.push_back(
        {.series = &series, .leftOutFor = used.contains(index) ? "" : whyLeftOut(series, reasoning, *any)});
  }
  return judged;
}

}  // namespace

Lines explainQuery(const Reasoning& reasoning, std::size_t metric) {
  constexpr std::size_t kMostNamed = 10;
  const autoscaling::Query& query = *reasoning.autoscaler->policy.metrics.at(metric).query;
  Lines lines{"    " + boost::trim_fill_copy(query.text, " "),
              fmt::format("    It is asked of the server {}, per {}, with a window of {}s.", query.server,
                          k8s::enumName(query.scope), query.window.count() / 1000)};
  std::map<std::string, Lines> byReason;
  for (const auto& [series, reason] : judge(reasoning, metric))
    byReason[reason].push_back(fmt::format("{} = {:.6g}", series->key, series->value));
  for (auto& [reason, named] : byReason) {
    const std::string rest =
        named.size() > kMostNamed ? fmt::format(" and {} more", named.size() - kMostNamed) : "";
    named.resize(std::min(named.size(), kMostNamed));
    lines.push_back(fmt::format("    Series {}: {}{}", reason.empty() ? "used" : "left out (" + reason + ")",
                                fmt::join(named, ", "), rest));
  }
  return lines;
}

boost::json::object encodeQueryExplanation(const Reasoning& reasoning, std::size_t metric) {
  const autoscaling::Query& query = *reasoning.autoscaler->policy.metrics.at(metric).query;
  boost::json::array all;
  for (const auto& [series, reason] : judge(reasoning, metric)) {
    boost::json::object one{
        {"name", series->key}, {"value", fmt::format("{}", series->value)}, {"used", reason.empty()}};
    if (!reason.empty()) one["reason"] = reason;
    all.push_back(std::move(one));
  }
  return {{"server", query.server},
          {"query", query.text},
          {"per", k8s::enumName(query.scope)},
          {"windowSeconds", query.window.count() / 1000},
          {"series", std::move(all)}};
}

}  // namespace rollscale::cli
