#pragma once

#include "cli/dashboard/form.h"
#include "cli/dashboard/layout.h"
#include "reconciler/autoscaler/fleet.h"

namespace rollscale::cli {

// The form for the Autoscaler that the query names, or for a new one.
void showPolicyForm(Fleet& fleet, FormValues query, const Reply& reply);
// Previews, saves or deletes, as the button that was pressed says.
void submitPolicyForm(Fleet& fleet, FormValues values, const Reply& reply);

}  // namespace rollscale::cli
