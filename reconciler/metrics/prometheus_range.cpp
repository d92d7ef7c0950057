#include "reconciler/metrics/prometheus_range.h"

#include <cmath>

#include "k8sclient/objects/parsed_json.h"
#include "reconciler/metrics/prometheus_answer.h"

namespace rollscale {
namespace {

constexpr int kPointsAtOnce = 10'000;

double inSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Returns what is wrong with the query's answer, if anything.
std::string appendMatrix(const k8s::Field& body, std::vector<RangeSample>& samples) {
  if (std::string doubt = whyPartial(body); !doubt.empty()) return doubt;
  std::ignore = body["data"]["resultType"].oneOf({"matrix"});
  const std::vector<k8s::Field> series = body["data"]["result"].items();
  if (series.size() > 1)
    return fmt::format("the answer has {} series where one is needed; add them up with sum()", series.size());
  for (const k8s::Field& pair : series.empty() ? std::vector<k8s::Field>() : series[0]["values"].items()) {
    const double value = valueInPair(pair);
    const double seconds = pair.items()[0].number().value_or(0);
    if (seconds < 0 || seconds >= 1e11) pair.fail("is not a time");
    const Time at{Duration(std::llround(seconds * 1000))};
    // VictoriaMetrics rounds a range outwards, so two may overlap.
    if (samples.empty() || at > samples.back().at) samples.push_back({.at = at, .value = value});
  }
  return {};
}

}  // namespace

std::vector<k8s::Request> rangeRequests(const RangeQuery& range, const PrometheusServer& server) {
  std::vector<k8s::Request> requests;
  for (Time from = range.from; from <= range.to; from += kPointsAtOnce * range.step) {
    const Time to = std::min(from + ((kPointsAtOnce - 1) * range.step), range.to);
    k8s::Request& request = requests.emplace_back(server.request(
        fmt::format("query_range?start={:.3f}&end={:.3f}&step={:.3f}", inSeconds(from.time_since_epoch()),
                    inSeconds(to.time_since_epoch()), inSeconds(range.step)),
        range.text, range.ns));
    request.timeout = std::chrono::minutes(2);
  }
  return requests;
}

void appendRangeAnswer(const k8s::Response& response, std::vector<RangeSample>& samples) {
  if (response.status == 400 || response.status == 422) throw k8s::InputError(failureOfQuery(response));
  if (!response.ok()) throw std::runtime_error(failureOfQuery(response));
  std::string problem;
  try {
    problem = appendMatrix(k8s::ParsedJson(response.body).root(), samples);
  } catch (const k8s::InputError&) {
    throw std::runtime_error(std::string(kNotAQueryAnswer));
  }
  if (!problem.empty()) throw k8s::InputError(problem);
}

}  // namespace rollscale
