#pragma once

#include <functional>

#include "reconciler/metrics/metric_answer.h"

namespace rollscale {

inline constexpr std::string_view kNotAQueryAnswer =
    "the server's reply is not an answer of Prometheus' query API";
// Of a reply that is not a success.
std::string failureOfQuery(const k8s::Response& response);
// Empty if the answer is whole.
std::string whyPartial(const k8s::Field& body);
// Of a time and a value. Throws InputError.
double valueInPair(const k8s::Field& pair);

// An answer that is empty, partial or of the wrong shape is a failure that says so.
MetricAnswer decodeQueryAnswer(const k8s::Response& response, autoscaling::Scope scope, Time now);

// Which of an answer's series one workload's reading rests on.
struct SeriesUse {
  std::size_t metric = 0;
  AnswerPointer answer;
  std::vector<std::size_t> used;
};

// Whether a series that is of none of its present pods is the workload's own, by its revision's hash and its
// key.
using IsOwnSeries = std::function<bool(std::string_view revision, const std::string& key)>;

// One workload's part of `use.answer`. A revision's figure is given to its serving pods, in shares if it adds
// up.
autoscaling::Reading readSeries(const autoscaling::Metric& metric, const autoscaling::SourceTraits& source,
                                const k8s::Key& workload, const IsOwnSeries& isOwn,
                                const std::vector<autoscaling::Pod>& pods, SeriesUse& use);

// Why a value cannot be scaled on, or empty.
std::string_view flawOf(const Series& series);

}  // namespace rollscale
