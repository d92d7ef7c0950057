#pragma once

#include "cli/lint/finding.h"
#include "reconciler/records/autoscaler_record.h"

namespace rollscale::cli {

// An Autoscaler's schedules, fallback, pin and hold.
void checkOverrides(const Declared& autoscaler, const AutoscalerRecord& record, Findings& findings);
void checkHold(const Declared& object, Findings& findings);

}  // namespace rollscale::cli
