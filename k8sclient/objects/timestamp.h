#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// RFC 3339, with any offset and fraction.
std::optional<Time> parseTime(std::string_view text);
std::string formatTime(Time time);
// Leases accept exactly six fractional digits.
std::string formatMicroTime(Time time);
// Go's notation, such as 15.012s or 1h30m.
std::optional<Duration> parseDuration(std::string_view text);

}  // namespace rollscale::k8s
