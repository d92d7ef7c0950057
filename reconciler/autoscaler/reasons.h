#pragma once

#include <string>
#include <vector>

#include "reconciler/autoscaler/step.h"

// A decision's reasoning in words, for status, Events, `explain` and reports.
namespace rollscale {

struct AutoscalerCondition {
  std::string type;
  bool holds = false;
  std::string reason;
  std::string message;
};

// Whether someone should look at it.
bool isTrouble(const AutoscalerCondition& condition);
std::string describeMetric(const autoscaling::Metric& metric);
// A level or a target, in the metric's own unit.
std::string formatLevel(const autoscaling::Metric& metric, std::int64_t level);
std::string formatAmount(const autoscaling::Metric& metric, std::int64_t milli);
// The levels between which nothing changes.
std::string describeBand(const autoscaling::Policy& policy, const autoscaling::Metric& metric);
std::string_view describe(pools::Cause cause);
// What stood between the winning proposal and the desired count, or empty.
std::string describeHindrance(const Reasoning& reasoning);
// One sentence.
std::string summarize(const Reasoning& reasoning);
// The HPA's three conditions, as far as the pass got, then rollscale's own. None says that a write was made.
std::vector<AutoscalerCondition> conditionsOf(const Reasoning& reasoning);

}  // namespace rollscale
