#pragma once

#include "reconciler/autoscaler/reasons.h"

// The bounds of a decision in words.
namespace rollscale {

std::string describe(const bounds::Pin& pin);
std::string describeMinimum(const Reasoning& reasoning);
std::string describeMaximum(const Reasoning& reasoning);
BoundsStatus boundsStatusOf(const Reasoning& reasoning);
// Scheduled, Pinned, FallingBack and Asleep, as far as they hold.
void appendBoundsConditions(const Reasoning& reasoning, std::vector<AutoscalerCondition>& conditions);
bool isBoundsCondition(const AutoscalerCondition& condition);
// Such as "20 to 50, by schedule office".
std::string describe(const BoundsStatus& bounds);
// Whether a schedule, a pin or the fallback has come, gone or changed.
bool isOverrideNews(const BoundsStatus& before, const BoundsStatus& after);

}  // namespace rollscale
