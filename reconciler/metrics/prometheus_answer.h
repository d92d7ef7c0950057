#pragma once

#include <functional>

#include "reconciler/metrics/metric_answer.h"

namespace rollscale {

// An answer that is empty, partial or of the wrong shape is a failure that says so.
MetricAnswer decodeQueryAnswer(const k8s::Response& response, autoscaling::Scope scope, Time now);

// Which of an answer's series one workload's reading rests on.
struct SeriesUse {
  std::size_t metric = 0;
  AnswerPointer answer;
  std::vector<std::size_t> used;
};

// Whether the workload has a ReplicaSet with this hash, whose former pods may still show.
using IsOwnRevision = std::function<bool(std::string_view)>;

// One workload's part of `use.answer`. A revision's figure is given to its serving pods, in shares if it adds
// up.
autoscaling::Reading readSeries(const autoscaling::Metric& metric, const autoscaling::SourceTraits& source,
                                const k8s::Key& workload, const IsOwnRevision& isOwn,
                                const std::vector<autoscaling::Pod>& pods, SeriesUse& use);

// Why a value cannot be scaled on, or empty.
std::string_view flawOf(const Series& series);

}  // namespace rollscale
