#pragma once

#include <functional>
#include <optional>
#include <string>

#include "simulator/harness/script.h"

namespace rollscale::harness {

using Planner = std::function<rollout::Plan(const rollout::Snapshot&, rollout::Mode)>;

// Plays a script through the production operator, checking the invariants after every write. Then it ends the
// faults, and checks that the Rollout converges and that the operator falls silent.
// Returns the first violation with the writes that led to it, or nothing.
std::optional<std::string> findViolation(const Script& script, const Planner& planner = rollout::plan);

}  // namespace rollscale::harness
