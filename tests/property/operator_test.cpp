#include <ranges>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "simulator/harness/harness.h"
#include "simulator/harness/tenant_harness.h"
#include "strategies/rollout/facts.h"

namespace rollscale::harness {
namespace {

using rollout::Plan;
using rollout::Role;
using rollout::Sizing;
using rollout::Snapshot;

RC_GTEST_PROP(Operator, KeepsItsInvariantsThenConvergesAndFallsSilent, ()) {
  if (const auto violation = findViolation(*scripts())) RC_FAIL(*violation);
}

RC_GTEST_PROP(Operator, DecidesAlikeForEveryTenantThroughRestarts, ()) {
  if (const auto violation = findViolation(*tenantScripts())) RC_FAIL(*violation);
}

// Whether some script fails with the fault that passes without it.
template <typename Script, typename Fault>
bool isCaught(const rc::Gen<Script>& generator, const Fault& fault) {
  for (const unsigned seed : std::views::iota(0U, 3000U)) {
    const Script script = generator(rc::Random(seed), rc::kNominalSize).value();
    if (findViolation(script, fault)) return !findViolation(script);
  }
  return false;
}

struct PlantedFault {
  std::string name;
  std::function<void(const Snapshot&, Plan&)> plant;
};

void setSize(Plan& plan, Role role, Count size) {
  for (Sizing& sizing : plan.resizes) {
    if (sizing.role == role) sizing.next = size;
  }
}

TEST(PlantedFaults, InAStrategyAreCaught) {
  const std::vector<PlantedFault> faults{
      {"older ones go at once", [](const Snapshot&, Plan& plan) { setSize(plan, Role::Older, 0); }},
      {"active is emptied", [](const Snapshot&, Plan& plan) { setSize(plan, Role::Active, 0); }},
      {"preview grows first",
       [](const Snapshot& world, Plan& plan) {
         if (blueGreenOf(world)) std::ranges::reverse(plan.resizes);
       }},
      {"surge is ignored",
       [](const Snapshot& world, Plan& plan) {
         if (!routingOf(world) && !isAborted(world)) setSize(plan, Role::Canary, replicasOf(world) + 1);
       }},
      {"a pause stops capacity",
       [](const Snapshot& world, Plan& plan) {
         if (world.spec.paused && world.serving.exists) plan.resizes.clear();
       }},
      {"a preview goes live by itself",
       [](const Snapshot& world, Plan& plan) {
         if (plan.progress && blueGreenOf(world) && !world.status.pauses.empty() && !world.spec.paused)
           plan.progress->moves = {{.service = world.spec.servingService, .hash = world.status.currentHash}};
         if (plan.progress && !world.serving.exists) plan.progress->moves.clear();
       }},
      {"a paused release goes on",
       [](const Snapshot& world, Plan& plan) {
         if (plan.progress && world.spec.paused && world.status.stepIndex == 1)
           plan.progress->status.stepIndex = 2;
       }},
      {"an aborted revision grows", [](const Snapshot& world, Plan& plan) {
         if (isAborted(world) && blueGreenOf(world) && currentSet(world) && currentSet(world)->size < 30)
           plan.resizes.push_back(sized(*currentSet(world), Role::Preview, rollout::Rule::Preview, 30));
       }}};
  for (const PlantedFault& fault : faults) {
    const Planner faulty = [&](const Snapshot& snapshot, rollout::Mode mode) {
      Plan plan = rollout::plan(snapshot, mode);
      fault.plant(snapshot, plan);
      return plan;
    };
    EXPECT_TRUE(isCaught(scripts(), faulty)) << fault.name;
  }
}

TEST(PlantedFaults, InTheMemoryAreCaught) {
  for (const k8s::Method dropped : {k8s::Method::Get, k8s::Method::Patch}) {
    const Tamper forgetful = [&](sim::Link& link) {
      link.intercept = [&](const k8s::Request& request) {
        const bool lost = request.method == dropped && request.path.find("checkpoints/") != std::string::npos;
        return lost ? std::optional(k8s::Response{.status = 403}) : std::nullopt;
      };
    };
    EXPECT_TRUE(isCaught(tenantScripts(), forgetful));
  }
}

}  // namespace
}  // namespace rollscale::harness
