#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

#include <rapidcheck/Gen.h>

#include "k8sclient/objects/enums.h"
#include "strategies/rollout/plan.h"

namespace rollscale::harness {

enum class Shape : std::uint8_t {
  BlueGreen,
  BlueGreenWithPreviewCount,
  Canary,
  TightCanary,
  RoutedCanary,
  DynamicCanary,
  PinnedCanary
};
BOOST_DESCRIBE_ENUM(Shape, BlueGreen, BlueGreenWithPreviewCount, Canary, TightCanary, RoutedCanary,
                    DynamicCanary, PinnedCanary)

struct Action {
  enum class Kind : std::uint8_t {
    Scale,
    Deploy,
    RollBack,
    Promote,
    PromoteFull,
    Abort,
    Retry,
    TogglePause,
    ToggleService,   // delete the active or stable Service, which makes the spec invalid, or put it back
    ReplaceService,  // with one that has no hash
    ToggleHold,
    ToggleController,  // stop or start the rollout controller beside a sidecar
    CrashPods,
    LagWatches,
    ExpireWatches,
    ToggleConflicts,
    ToggleLostReplies,
    Restart,
    StartRival,  // another controller insists on its own size for a while
    SetLoad,
    ToggleMetrics,
  };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, Scale, Deploy, RollBack, Promote, PromoteFull, Abort, Retry, TogglePause,
                             ToggleService, ReplaceService, ToggleHold, ToggleController, CrashPods,
                             LagWatches, ExpireWatches, ToggleConflicts, ToggleLostReplies, Restart,
                             StartRival, SetLoad, ToggleMetrics)
  Kind kind = Kind::Scale;
  int amount = 0;
  Duration thenWait{};
};

// One Rollout and what happens to it.
struct Script {
  rollout::Mode mode = rollout::Mode::Sidecar;
  Shape shape = Shape::BlueGreen;
  int replicas = 1;
  bool autoscaled = false;
  std::uint32_t seed = 1;  // for the timing of faults
  std::vector<Action> actions;
};

// Failures shrink to fewer actions and smaller numbers.
rc::Gen<Script> scripts();
std::ostream& operator<<(std::ostream& out, const Script& script);

}  // namespace rollscale::harness
