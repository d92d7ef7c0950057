#pragma once

#include "reconciler/autoscaler/reasons.h"

// The forecast's part of a decision, in words.
namespace rollscale {

// Why it acts or does not. It quotes no figure that moves from pass to pass.
std::string describeStanding(const forecast::Advice& advice, forecast::Mode mode);
AutoscalerCondition forecastCondition(const forecast::Advice& advice, forecast::Mode mode);
// The clause that follows the winning metric's, or empty if the forecast raises nothing.
std::string describeRaise(const Reasoning& reasoning);

}  // namespace rollscale
