#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "k8sclient/objects/field.h"

namespace rollscale {

// Equal for two pod templates that mean the same, though the API server has filled in one's defaults.
using Digest = std::uint64_t;

// `ephemeral` is the JSON of the labels and annotations that Argo has added to a ReplicaSet's template.
Digest digestTemplate(const k8s::Field& podTemplate, const std::string& ephemeral = {});
// The pod template hash of a ReplicaSet that rollscale creates.
std::string hashLabelOf(Digest digest);

// Argo's status.currentStepHash, bit for bit: with any other value Argo would restart the release.
// Nothing if a step is of a kind whose encoding only Argo knows.
std::optional<std::string> hashSteps(const k8s::Field& steps);
Digest digestJson(const k8s::Field& field);

}  // namespace rollscale
