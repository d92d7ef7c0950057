#include "reconciler/metrics/prometheus_answer.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "k8sclient/objects/parsed_json.h"

namespace rollscale {
namespace {

using autoscaling::Scope;

constexpr std::size_t kLongestQuote = 200;

// The label of the usual name, or else the only one there is.
std::string keyIn(const k8s::Field& labels, Scope scope) {
  std::string all;
  std::vector<std::string> others;
  for (const auto& [name, value] : labels.members()) {
    const bool isPod = name == "pod" || name == "pod_name" || name == "kubernetes_pod_name";
    if (scope == Scope::Pod ? isPod : scope == Scope::Revision && name.ends_with("pod_template_hash"))
      return value.text();
    if (name != "namespace" && name != "__name__") others.push_back(value.text());
    all += fmt::format("{}{}=\"{}\"", all.empty() ? "" : ",", name, value.text());
  }
  return scope != Scope::Workload && others.size() == 1 ? others[0] : "{" + all + "}";
}

std::string decodeSeries(const k8s::Field& body, Scope scope, std::vector<Series>& series) {
  if (std::string doubt = whyPartial(body); !doubt.empty()) return doubt;
  std::ignore = body["status"].oneOf({"success"});
  const std::string type = body["data"]["resultType"].oneOf({"vector", "scalar", "matrix", "string"});
  const k8s::Field result = body["data"]["result"];
  if (type == "matrix" || type == "string")
    return "the query gives a " + type + ", where one number for each series is needed";
  if (type == "scalar") series.push_back({.key = "{}", .value = valueInPair(result)});
  for (const k8s::Field& each : type == "vector" ? result.items() : std::vector<k8s::Field>()) {
    if (each["histogram"]) return "the query gives a histogram; take a quantile, a sum or a count of it";
    series.push_back({.key = keyIn(each["metric"], scope),
                      .ns = each["metric"]["namespace"].text(),
                      .value = valueInPair(each["value"])});
  }
  if (series.empty()) return "the answer is empty";
  if (scope == Scope::Workload && series.size() > 1)
    return fmt::format(
        "the answer has {} series where one is needed; add them up, or set per to Pod or Revision",
        series.size());
  std::ranges::sort(series, {}, &Series::key);
  return {};
}

// The revision in the name of one of a workload's pods: empty for web-0, and 5d4f for web-5d4f-x7k2p.
std::optional<std::string_view> revisionInName(std::string_view pod, std::string_view workload) {
  const std::string_view rest = pod.substr(workload.size() + 1);
  const std::size_t dash = rest.find('-');
  if (dash != rest.rfind('-')) return std::nullopt;
  return rest.substr(0, dash == std::string_view::npos ? 0 : dash);
}

class SeriesMatcher {
 public:
  SeriesMatcher(const k8s::Key& workload, const IsOwnSeries& isOwn, SeriesUse& use,
                autoscaling::Reading& reading)
      : workload_(workload), isOwn_(isOwn), series_(use.answer->series), use_(use), reading_(reading) {}

  // The value of the one series with this key, if it is usable.
  std::optional<autoscaling::Milli> take(std::string_view key) {
    const Series* found = nullptr;
    for (const Series& each : std::ranges::equal_range(
             series_, key, {}, [](const Series& one) { return std::string_view(one.key); })) {
      if (!isInNamespace(each)) continue;
      if (std::exchange(found, &each))
        reading_.failure = fmt::format("the answer has several series for {}; add them up", key);
    }
    return found ? take(*found) : std::nullopt;
  }

  std::optional<autoscaling::Milli> take(const Series& series) {
    if (!flawOf(series).empty()) {
      flaw_ = flawOf(series);
      return std::nullopt;
    }
    use_.used.push_back(static_cast<std::size_t>(&series - series_.data()));
    return std::llround(std::min(series.value * 1000, 9e18));
  }

  void readPods(const std::vector<autoscaling::Pod>& pods) {
    std::vector<std::string_view> names;
    for (const autoscaling::Pod& pod : pods) {
      reading_.perPod.push_back(sampleOf(take(pod.name)));
      names.push_back(pod.name);
    }
    std::ranges::sort(names);
    const std::string prefix = workload_.name + "-";
    for (auto each = std::ranges::lower_bound(series_, prefix, {}, &Series::key);
         each != series_.end() && each->key.starts_with(prefix); ++each) {
      const auto revision = revisionInName(each->key, workload_.name);
      if (revision && isInNamespace(*each) && !std::ranges::binary_search(names, std::string_view(each->key)))
        noteDeparted(*revision, *each);
    }
  }

  void readRevisions(const std::vector<autoscaling::Pod>& pods, bool inShares) {
    std::map<std::string_view, Count> serving;
    for (const autoscaling::Pod& pod : pods) {
      if (pod.state.takesTraffic()) ++serving[pod.revision];
    }
    std::map<std::string_view, std::optional<autoscaling::Milli>> values;
    for (const auto& [hash, count] : serving) {
      if (const auto value = take(hash)) values[hash] = inShares ? *value / count : *value;
    }
    for (const autoscaling::Pod& pod : pods)
      reading_.perPod.push_back(pod.state.takesTraffic() ? sampleOf(values[pod.revision]) : std::nullopt);
    for (const Series& each : series_) {
      if (isInNamespace(each) && !serving.contains(each.key)) noteDeparted(each.key, each);
    }
  }

  [[nodiscard]] std::string_view flaw() const { return flaw_; }

 private:
  [[nodiscard]] bool isInNamespace(const Series& series) const {
    return series.ns.empty() || series.ns == workload_.ns;
  }
  [[nodiscard]] std::optional<autoscaling::Sample> sampleOf(std::optional<autoscaling::Milli> value) const {
    return value ? std::optional(autoscaling::Sample{.value = *value, .at = reading_.total.at})
                 : std::nullopt;
  }
  void noteDeparted(std::string_view revision, const Series& series) {
    if (!isOwn_(revision, series.key)) return;
    if (const auto value = take(series))
      reading_.departed.push_back({.revision = std::string(revision), .value = *value});
  }

  const k8s::Key& workload_;
  const IsOwnSeries& isOwn_;
  const std::vector<Series>& series_;
  SeriesUse& use_;
  autoscaling::Reading& reading_;
  std::string_view flaw_;
};

}  // namespace

std::string_view flawOf(const Series& series) {
  if (std::isnan(series.value)) return "NaN";
  if (std::isinf(series.value)) return "infinite";
  return series.value < 0 ? "negative" : "";
}

// Anyone who can read the Autoscaler reads this, so only the API's own words are passed on, and no proxy's
// page.
std::string failureOfQuery(const k8s::Response& response) {
  if (response.status == 0) return "the server cannot be reached: " + response.body;
  std::string error;
  try {
    const k8s::ParsedJson body(response.body);
    if (body["errorType"]) error = ": " + body["error"].text().substr(0, kLongestQuote);
  } catch (const k8s::InputError&) {
    error.clear();
  }
  return fmt::format("the server answered HTTP {}{}", response.status, error);
}

double valueInPair(const k8s::Field& pair) {
  const std::vector<k8s::Field> parts = pair.items();
  const std::string text = parts.size() == 2 ? parts[1].text() : "";
  double value = 0;
  const char* end = text.data() + text.size();
  if (const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
      parsed.ec != std::errc() || parsed.ptr != end)
    pair.fail("expected a time and a number");
  return value;
}

std::string whyPartial(const k8s::Field& body) {
  if (const auto warnings = body["warnings"].texts(); !warnings.empty())
    return "the answer may be partial: " + warnings[0].substr(0, kLongestQuote);
  if (body["isPartial"].flag()) return "the answer is partial";
  return {};
}

MetricAnswer decodeQueryAnswer(const k8s::Response& response, Scope scope, Time now) {
  if (!response.ok()) return {.failure = failureOfQuery(response)};
  try {
    MetricAnswer answer{.total = {.at = now}};
    answer.failure = decodeSeries(k8s::ParsedJson(response.body).root(), scope, answer.series);
    return answer;
  } catch (const k8s::InputError&) {
    return {.failure = std::string(kNotAQueryAnswer)};
  }
}

autoscaling::Reading readSeries(const autoscaling::Metric& metric, const autoscaling::SourceTraits& source,
                                const k8s::Key& workload, const IsOwnSeries& isOwn,
                                const std::vector<autoscaling::Pod>& pods, SeriesUse& use) {
  autoscaling::Reading reading{.failure = use.answer->failure, .source = source, .total = use.answer->total};
  if (!reading.failure.empty()) return reading;
  SeriesMatcher matcher(workload, isOwn, use, reading);
  switch (source.scope) {
    case Scope::Pod: matcher.readPods(pods); break;
    case Scope::Revision:
      matcher.readRevisions(pods, metric.type == autoscaling::TargetType::AverageValue);
      break;
    case Scope::Workload: reading.total.value = matcher.take(use.answer->series.at(0)).value_or(0); break;
  }
  if (!use.used.empty() || !reading.failure.empty()) return reading;
  if (!matcher.flaw().empty()) {
    reading.failure = fmt::format("the answer is {}", matcher.flaw());
  } else {
    reading.failure = fmt::format(
        "none of the answer's {} series is of one of its {}", use.answer->series.size(),
        source.scope == Scope::Pod ? "pods, by the label pod" : "serving revisions, by their hash");
  }
  return reading;
}

}  // namespace rollscale
