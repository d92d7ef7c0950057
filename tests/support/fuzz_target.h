#pragma once

#include <map>
#include <string_view>

namespace rollscale::testing {

// Bad input may be refused, and must do nothing worse.
using FuzzTarget = void (*)(std::string_view bytes);
const std::map<std::string_view, FuzzTarget>& fuzzTargets();

}  // namespace rollscale::testing
