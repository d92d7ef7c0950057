#pragma once

#include <functional>

#include "reconciler/metrics/metric_answer.h"

namespace rollscale {

using OnAnswer = std::function<void(AnswerPointer)>;

// Somewhere that samples come from.
class MetricSource {
 public:
  virtual ~MetricSource() = default;

  [[nodiscard]] virtual autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const = 0;
  // False while discovery is under way. Cluster::Listener::onLearned announces its end.
  virtual bool knowsWhereToAsk(const autoscaling::Metric& /*metric*/) { return true; }
  // `done` may run before this returns.
  virtual void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) = 0;
};

}  // namespace rollscale
