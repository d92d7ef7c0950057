#pragma once

#include "k8sclient/objects/enums.h"
#include "strategies/autoscaling/behavior.h"

// The policy's enums whose names appear in specs and status.
namespace rollscale::autoscaling {

BOOST_DESCRIBE_ENUM(Source, Resource, ContainerResource, Pods, Object, External, Prometheus)
BOOST_DESCRIBE_ENUM(Scope, Pod, Revision, Workload)
BOOST_DESCRIBE_ENUM(TargetType, Utilization, AverageValue, Value)
BOOST_DESCRIBE_ENUM(Rules::Select, Max, Min, Disabled)
BOOST_DESCRIBE_ENUM(Rate::Unit, Pods, Percent)
BOOST_DESCRIBE_ENUM(Calculation, RolloutAware, Kubernetes)
BOOST_DESCRIBE_ENUM(Limit, DesiredWithinRange, ScaleUpLimit, ScaleDownLimit, TooManyReplicas, TooFewReplicas)

// The field that holds a metric of this type.
inline std::string fieldOf(Source source) {
  std::string name(k8s::enumName(source));
  name[0] = static_cast<char>(name[0] - 'A' + 'a');
  return name;
}

}  // namespace rollscale::autoscaling
