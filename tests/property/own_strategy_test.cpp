// The example in docs/development.md. It uses only the installed rollscale::harness target.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "simulator/harness/harness.h"

namespace {

using namespace rollscale;

// A strategy with a fault: it empties older ReplicaSets at once.
rollout::Plan impatient(const rollout::Snapshot& snapshot, rollout::Mode mode) {
  rollout::Plan plan = rollout::plan(snapshot, mode);
  for (rollout::Sizing& sizing : plan.resizes) {
    if (sizing.role == rollout::Role::Older) sizing.next = 0;
  }
  return plan;
}

TEST(OwnStrategy, TheHarnessCatchesItsFault) {
  EXPECT_FALSE(rc::check("this one is meant to be falsified", [] {
    if (const auto violation = harness::findViolation(*harness::scripts(), impatient)) RC_FAIL(*violation);
  }));
}

}  // namespace
