#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategies/units.h"

// Dates and durations as people and spreadsheets write them.
namespace rollscale::sim {

// How to read 01/02/2025.
enum class DateOrder : std::uint8_t { Unknown, DayFirst, MonthFirst };

class DateReader {
 public:
  explicit DateReader(DateOrder order = DateOrder::Unknown);

  // UTC unless it says otherwise.
  std::optional<Time> read(std::string text);

 private:
  std::vector<std::string> formats_;  // the last one that fitted comes first
};

// Go's notation, which may begin with days of 24 hours: 7d, 1d12h, 90s.
std::optional<Duration> parseSpan(std::string_view text);

}  // namespace rollscale::sim
