#pragma once

#include "reconciler/autoscaler/step.h"

namespace rollscale {

// The step that an operator starting now would take, for showing to people. `evidence` should have all that
// can be wanted.
Reasoning previewStep(Fleet& fleet, const AutoscalerPointer& written, const Evidence& evidence,
                      PodClaims* claims = nullptr);

}  // namespace rollscale
