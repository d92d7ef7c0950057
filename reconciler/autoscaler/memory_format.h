#pragma once

#include <string>

#include "reconciler/autoscaler/memory.h"

// An Autoscaler's memory as JSON text. Users' clusters hold this, so a field may be added but never changed.
namespace rollscale {

inline constexpr std::size_t kMaxMemoryBytes = std::size_t{64} << 10U;

// What would not fit is left out: first what was learned of the load, then everything.
std::string encodeMemory(const AutoscalerMemory& memory);
// Throws InputError unless the text holds a memory that every step can safely use.
AutoscalerMemory decodeMemory(std::string_view text);

std::string encodeTrack(forecast::Track track);
// Throws InputError.
forecast::Track decodeTrack(std::string_view text);

}  // namespace rollscale
