#pragma once

#include <string_view>

namespace rollscale::testing {

// Gives the same bytes to each of our parsers. Bad input may be refused, and must do nothing worse.
void parseEveryWay(std::string_view bytes);

}  // namespace rollscale::testing
