#pragma once

#include <optional>
#include <string>

#include "strategies/rollout/model.h"

// What rollscale promises, written apart from the strategies so that it can catch them out.
// Each returns the broken promise in words, or nothing.
namespace rollscale::harness {

using Violation = std::optional<std::string>;

// `world` is the state just before the write.
Violation checkResize(const rollout::Snapshot& world, const rollout::ReplicaSet& set, Count size);
// Growth is decided from the cache, for speed, so this holds only while the cache can know of others' writes.
Violation checkOrderAndSurge(const rollout::Snapshot& world, const rollout::ReplicaSet& set, Count size);
Violation checkServiceMove(const rollout::Snapshot& world, const std::string& service,
                           const std::string& hash);
Violation checkStatusChange(const rollout::Snapshot& world, const rollout::Status& after);
// For a Rollout at rest, though it may be paused, invalid or without its rollout controller.
Violation checkCapacity(const rollout::Snapshot& world);

}  // namespace rollscale::harness
