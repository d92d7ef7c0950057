#include "k8sclient/objects/timestamp.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/chrono.h>

namespace rollscale::k8s {
namespace {

namespace chrono = std::chrono;

// In a pattern, 9 stands for any digit.
bool fitsPattern(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char actual, char wanted) {
    return wanted == '9' ? actual >= '0' && actual <= '9' : actual == wanted;
  });
}

int numberAt(std::string_view text, std::size_t position, std::size_t length = 2) {
  int value = 0;
  for (const char digit : text.substr(position, length)) value = (value * 10) + (digit - '0');
  return value;
}

std::optional<Duration> parseOffset(std::string_view zone) {
  if (zone == "Z") return Duration::zero();
  if (!fitsPattern(zone, "+99:99") && !fitsPattern(zone, "-99:99")) return std::nullopt;
  const Duration offset = chrono::hours(numberAt(zone, 1)) + chrono::minutes(numberAt(zone, 4));
  return zone[0] == '+' ? offset : -offset;
}

std::string formatWithoutZone(Time time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}",
                     fmt::gmtime(chrono::floor<chrono::seconds>(time).time_since_epoch().count()));
}

}  // namespace

std::optional<Time> parseTime(std::string_view text) {
  constexpr std::string_view kPattern = "9999-99-99T99:99:99";
  if (!fitsPattern(text.substr(0, kPattern.size()), kPattern)) return std::nullopt;
  const chrono::year_month_day date =
      chrono::year(numberAt(text, 0, 4)) / numberAt(text, 5) / numberAt(text, 8);
  const chrono::hours hour(numberAt(text, 11));
  const chrono::minutes minute(numberAt(text, 14));
  const chrono::seconds second(numberAt(text, 17));
  if (!date.ok() || hour.count() > 23 || minute.count() > 59 || second.count() > 59) return std::nullopt;

  std::string_view rest = text.substr(kPattern.size());
  Duration fraction{};
  if (rest.starts_with('.')) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    if (end == 1) return std::nullopt;
    fraction =
        Duration(numberAt(std::string(rest.substr(1, std::min<std::size_t>(end - 1, 3))) + "00", 0, 3));
    rest.remove_prefix(end);
  }
  const std::optional<Duration> offset = parseOffset(rest);
  if (!offset) return std::nullopt;
  return chrono::sys_days(date) + hour + minute + second + fraction - *offset;
}

std::string formatTime(Time time) {
  return formatWithoutZone(time) + "Z";
}

std::string formatMicroTime(Time time) {
  const Duration fraction = time - chrono::floor<chrono::seconds>(time);
  return fmt::format("{}.{:03}000Z", formatWithoutZone(time), fraction.count());
}

std::optional<Duration> parseDuration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array kUnits{Unit{"ns", 1e-6}, Unit{"us", 1e-3}, Unit{"µs", 1e-3}, Unit{"ms", 1},
                              Unit{"s", 1e3},   Unit{"m", 6e4},   Unit{"h", 3.6e6}};
  constexpr double kGoMaximum = 9.2e12;
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;
  double milliseconds = 0;
  while (!text.empty()) {
    double amount = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
    if (error != std::errc() || std::signbit(amount) || !std::isfinite(amount)) return std::nullopt;
    text = std::string_view(end, text.end());
    const auto* unit =
        std::ranges::find_if(kUnits, [&](const Unit& each) { return text.starts_with(each.first); });
    if (unit == kUnits.end()) return std::nullopt;
    milliseconds += amount * unit->second;
    text.remove_prefix(unit->first.size());
  }
  if (milliseconds > kGoMaximum) return std::nullopt;
  return Duration(std::llround(milliseconds));
}

}  // namespace rollscale::k8s
