#pragma once

#include <vector>

#include "k8sclient/objects/field.h"
#include "strategies/autoscaling/policy.h"
#include "strategies/pools/pool.h"

// These reject what the HPA API rejects, and unknown fields, by throwing a FieldError.
namespace rollscale {

inline constexpr std::size_t kMaxPools = 100;

autoscaling::ObjectReference decodeReference(const k8s::Field& reference);
// The fields of an autoscaling/v2 spec.
autoscaling::Policy decodeHpaPolicy(const k8s::Field& spec);
// The same, with what an Autoscaler adds.
autoscaling::Policy decodeAutoscalerPolicy(const k8s::Field& spec);
std::vector<pools::Pool> decodePools(const k8s::Field& spec);

}  // namespace rollscale
