#pragma once

#include "cli/dashboard/form.h"
#include "cli/dashboard/layout.h"

namespace rollscale::cli {

// Shows the form for the Autoscaler that the values name, or with an `action`, pins or unpins it.
void servePinForm(Cluster& cluster, const FormValues& values, const Reply& reply);

}  // namespace rollscale::cli
