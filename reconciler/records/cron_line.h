#pragma once

#include "k8sclient/objects/field.h"
#include "strategies/bounds/cron.h"

namespace rollscale {

// Five fields, as in a CronJob. Throws a FieldError, also for a line that no date matches.
bounds::Cron decodeCron(const k8s::Field& line);

}  // namespace rollscale
