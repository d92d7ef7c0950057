#include "simulator/scenario/series_cells.h"

#include <charconv>
#include <cmath>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "simulator/scenario/scenario.h"

namespace rollscale::sim {
namespace {

bool isGap(const std::string& cell) {
  return std::ranges::any_of(std::array{"", "-", "null", "NaN", "NA", "N/A", "#N/A", "undefined"},
                             [&](const char* word) { return boost::iequals(cell, word); });
}

// Leaves a decimal point and no thousands separators. Returns false if there are two readings.
bool normalizeMarks(std::string& number, char separator) {
  const std::size_t mark = number.find_last_of(".,");
  if (mark == std::string::npos) return true;
  const char last = number[mark];
  const char other = last == '.' ? ',' : '.';
  const bool couldGroup = number.size() - mark == 4 && mark <= 3 && !number.starts_with('0');
  if (number.find(other) != std::string::npos) {
    std::erase(number, other);
  } else if (number.find(last) != mark || (couldGroup && last == ',' && separator == ',')) {
    if (number.size() - mark == 4) std::erase(number, last);
    return true;
  } else if (couldGroup && (last == ',' || separator == ';')) {
    // Where semicolons part the cells, a point usually marks thousands.
    return false;
  }
  std::ranges::replace(number, ',', '.');
  return true;
}

}  // namespace

std::optional<double> parseReal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

std::optional<Duration> parseMoment(std::string text, DateReader& dates) {
  constexpr double kEarliestMilliseconds = 1e11;
  if (const auto number = parseReal(text); number && *number >= 0 && *number < 1e15) {
    return Duration(std::llround(*number < kEarliestMilliseconds ? *number * 1000 : *number));
  }
  if (text.find_first_of("0123456789") == std::string::npos) return std::nullopt;
  if (const auto duration = parseSpan(text)) return duration;
  if (text.find(':') <= 2) text.insert(0, "1970-01-01 ");
  const std::optional<Time> time = dates.read(text);
  return time ? std::optional(time->time_since_epoch()) : std::nullopt;
}

bool isWords(const std::string& cell) {
  return !isGap(cell) && cell.find_first_of("0123456789.") != 0;
}

// Grafana writes values as its panel shows them: 1.2K req/s.
std::optional<double> parseLoad(const std::string& cell, char separator) {
  if (isGap(cell)) return std::nullopt;
  std::string number = cell;
  for (const char* space : {" ", "\u00A0", "\u202F", "'"}) boost::erase_all(number, space);
  for (const std::string_view unit : {"req/s", "reqps", "ops/s", "rps"}) {
    if (number.ends_with(unit)) number.resize(number.size() - unit.size());
  }
  double factor = 1;
  if (number.ends_with('K') || number.ends_with('k') || number.ends_with('M')) {
    factor = number.ends_with('M') ? 1e6 : 1e3;
    number.pop_back();
  }
  if (!normalizeMarks(number, separator)) {
    throw k8s::InputError(
        fmt::format("\"{}\" could be read in two ways; use commas between cells, a decimal point and no "
                    "thousands separator",
                    cell));
  }
  const std::optional<double> value = parseReal(number);
  if (!value || *value < 0 || *value * factor > kMaxLoad)
    throw k8s::InputError(fmt::format("\"{}\" is not a number of requests per second", cell));
  return *value * factor;
}

}  // namespace rollscale::sim
