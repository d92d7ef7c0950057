#pragma once

#include <span>

#include "simulator/harness/invariants.h"
#include "simulator/harness/tenant_script.h"

// What an Autoscaler promises, judged from its true load and the counts that were written.
namespace rollscale::harness {

struct CountChange {
  Duration at{};  // since the load last changed
  Count from = 0;
  Count to = 0;
  Duration downtime{};  // of the operator, in that time
};

// One tenant from a change of load until it is at rest.
struct Episode {
  Count loadBefore = 0;
  Count load = 0;
  std::vector<CountChange> changes;
};

// Windows, rate policies and the sync period.
Violation checkPolicies(const Tenant& tenant, const Episode& episode);
// The same counts in the same order, and as soon, give or take the downtime.
Violation checkSameDecisions(const Episode& undisturbed, const Episode& episode);

}  // namespace rollscale::harness
