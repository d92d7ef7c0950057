#pragma once

#include "cli/output.h"
#include "reconciler/autoscaler/preview.h"
#include "reconciler/autoscaler/status.h"

namespace rollscale::cli {

// What the stock HPA would choose on the same evidence, when the Autoscaler calculates otherwise.
std::optional<Count> stockAnswer(Fleet& fleet, const Reasoning& reasoning, const Evidence& evidence);
Lines explainAutoscaler(const Reasoning& reasoning, std::optional<Count> stock);
boost::json::object encodeAutoscalerExplanation(const Reasoning& reasoning, std::optional<Count> stock);

}  // namespace rollscale::cli
