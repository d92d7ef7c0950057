#pragma once

#include <functional>

#include "simulator/harness/invariants.h"
#include "simulator/harness/tenant_script.h"
#include "simulator/server/link.h"

namespace rollscale::harness {

// Changes each connection of the disturbed operator, to plant a fault in it.
using Tamper = std::function<void(sim::Link&)>;

// Plays a script through the production operator twice, with its restarts and troubles and without, and
// compares. Returns the first violation with the counts that led to it, or nothing.
Violation findViolation(const TenantScript& script, const Tamper& tamper = [](sim::Link&) {});

}  // namespace rollscale::harness
