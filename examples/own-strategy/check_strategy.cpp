// Checks a strategy of your own against rollscale's invariants. This one has a fault, for the harness to
// find.
#include <rapidcheck.h>

#include "simulator/harness/harness.h"

namespace {

using namespace rollscale;

rollout::Plan emptyOlderAtOnce(const rollout::Snapshot& snapshot, rollout::Mode mode) {
  rollout::Plan plan = rollout::plan(snapshot, mode);
  for (rollout::Sizing& sizing : plan.resizes) {
    if (sizing.role == rollout::Role::Older) sizing.next = 0;
  }
  return plan;
}

}  // namespace

int main() {
  const bool held = rc::check([] {
    if (const auto violation = harness::findViolation(*harness::scripts(), emptyOlderAtOnce))
      RC_FAIL(*violation);
  });
  return held ? 0 : 1;
}
