#pragma once

#include <string>
#include <vector>

#include "k8sclient/objects/field.h"
#include "strategies/bounds/overrides.h"

// Each throws a FieldError.
namespace rollscale {

inline constexpr std::size_t kLongestPinReason = 256;

// UTC if it is absent.
cctz::time_zone decodeTimeZone(const k8s::Field& name);
bounds::Schedule decodeSchedule(const k8s::Field& fields);
std::optional<bounds::Fallback> decodeFallback(const k8s::Field& fields);
Duration decodeIdleAfter(const k8s::Field& field);

// The annotation's value, which is JSON.
std::optional<bounds::Pin> decodePin(const k8s::Field& annotation);
std::string encodePin(const bounds::Pin& pin);

}  // namespace rollscale
