#pragma once

#include <map>

#include "cli/commands.h"
#include "cli/output.h"
#include "reconciler/records/autoscaler_record.h"

namespace rollscale::cli {

// A pin as a person asks for it, by flags or in a form.
struct PinWish {
  bounds::Pin pin;
  std::map<std::string, std::string> faults;  // by min, max, for or reason; each follows that name
};

PinWish readPinWish(const PinFlags& flags, Time now);
// Someone who pins in an incident must hear of it if nothing will happen.
Lines obstaclesToPin(const AutoscalerRecord& autoscaler, const bounds::Pin& pin);

}  // namespace rollscale::cli
