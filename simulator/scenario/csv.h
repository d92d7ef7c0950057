#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace rollscale::sim {

struct CsvRow {
  std::size_t line = 0;            // where it begins
  std::vector<std::string> cells;  // trimmed, and without the empty ones at its end
};

// Visits each row that is not empty, for as long as `visit` returns true.
void forEachRow(std::string_view text, char separator, const std::function<bool(const CsvRow&)>& visit);

}  // namespace rollscale::sim
