#pragma once

#include <optional>
#include <string>

#include "strategies/units.h"

namespace rollscale {

// What can be told of a PromQL query from its words, without parsing it.
struct QueryOutline {
  std::string subject;            // the first metric that it selects
  std::optional<Duration> range;  // how far its longest range, subquery and offset look back together
  bool aggregatesOverTime = false;
};

QueryOutline outlineOf(std::string_view query);

}  // namespace rollscale
