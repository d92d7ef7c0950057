#include "cli/survey/scaled_object.h"

#include "cli/convert/keda.h"

namespace rollscale::cli {

boost::json::value hpaSpecOfScaledObject(const k8s::Field& spec) {
  boost::json::array metrics;
  for (const k8s::Field& trigger : spec["triggers"].required().items()) {
    const std::string type = trigger["type"].required().text();
    if (type == "cpu" || type == "memory") {
      metrics.push_back(metricOfResourceTrigger(trigger));
    } else {
      boost::json::object external{{"target", {{"type", "AverageValue"}, {"averageValue", 1}}}};
      external["metric"].emplace_object()["name"] = type;
      metrics.push_back(boost::json::object{{"type", "External"}, {"external", std::move(external)}});
    }
  }
  return {{"minReplicas", std::max<Count>(spec["minReplicaCount"].integer().value_or(0), 1)},
          {"maxReplicas", spec["maxReplicaCount"].integer().value_or(100)},
          {"metrics", std::move(metrics)},
          {"behavior", spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"].json()}};
}

}  // namespace rollscale::cli
