#pragma once

#include <string_view>

#include "k8sclient/objects/field.h"

namespace rollscale {

inline constexpr std::string_view kHpaAnnotationPrefix = "autoscaling.alpha.kubernetes.io/";

// The spec of a HorizontalPodAutoscaler of any version as autoscaling/v2, with what the older versions keep
// in annotations. The result is valid. Throws a FieldError that points into the original.
boost::json::object hpaSpecAsV2(const k8s::Field& object, std::string_view apiVersion);

}  // namespace rollscale
