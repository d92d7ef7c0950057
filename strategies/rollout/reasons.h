#pragma once

#include <string>
#include <string_view>

#include "strategies/rollout/sidecar.h"
#include "strategies/rollout/sizing.h"

// A plan's reasoning in words, for `explain`, Events and reports.
namespace rollscale::rollout {

std::string_view nameOf(Role role);
std::string describeStrategy(const Snapshot& snapshot);
// Which release is under way or aborted, and how far it has got. It is empty at rest.
std::string describeProgress(const Snapshot& snapshot);
std::string describe(const Snapshot& snapshot, const Sizing& sizing);
std::string_view describe(Withheld reason);

}  // namespace rollscale::rollout
