#include "k8sclient/objects/quantity.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace rollscale::k8s {
namespace {

__extension__ using Wide = __int128;
constexpr std::int64_t kInt64Max = std::numeric_limits<std::int64_t>::max();
constexpr Wide kMaxNano = Wide{kInt64Max} * 1'000'000'000;
constexpr std::string_view kDecimalPrefixes = "num kMGTPE";
constexpr std::string_view kBinaryPrefixes = " KMGTPE";

struct Multiplier {
  std::int64_t powerOfTen = 0;
  std::size_t powerOf1024 = 0;
};

std::optional<Multiplier> parseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Multiplier{};
  if (suffix[0] == ' ') return std::nullopt;
  if (const auto at = kDecimalPrefixes.find(suffix[0]); suffix.size() == 1 && at != std::string_view::npos) {
    return Multiplier{.powerOfTen = (static_cast<std::int64_t>(at) - 3) * 3};
  }
  if (const auto at = kBinaryPrefixes.find(suffix[0]);
      suffix.substr(1) == "i" && at != std::string_view::npos) {
    return Multiplier{.powerOf1024 = at};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') && !suffix.substr(1).starts_with("+-") ? 2 : 1);
  std::int32_t exponent = 0;
  const auto [end, error] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (error != std::errc() || end != suffix.end()) return std::nullopt;
  return Multiplier{.powerOfTen = exponent};
}

void multiplyBy1024(std::string& digits) {
  int carry = 0;
  for (std::size_t i = digits.size(); i > 0; --i) {
    carry += (digits[i - 1] - '0') * 1024;
    digits[i - 1] = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// digits × 10^exponent, rounded up and capped.
Wide scaleUpward(std::string_view digits, std::int64_t exponent) {
  const auto whole = static_cast<std::size_t>(
      std::clamp<std::int64_t>(std::ssize(digits) + exponent, 0, std::ssize(digits)));
  Wide value = 0;
  for (const char digit : digits.substr(0, whole)) value = std::min((value * 10) + (digit - '0'), kMaxNano);
  if (digits.find_first_not_of('0', whole) != std::string_view::npos) ++value;
  for (; exponent > 0 && value > 0 && value < kMaxNano; --exponent) value *= 10;
  return std::min(value, kMaxNano);
}

std::string_view takeDigits(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char each) { return each < '0' || each > '9'; });
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(takeDigits(text));
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = takeDigits(text);
    digits += fraction;
  }
  const std::optional<Multiplier> multiplier = parseSuffix(text);
  if (digits.empty() || !multiplier) return std::nullopt;
  for (std::size_t i = 0; i < multiplier->powerOf1024; ++i) multiplyBy1024(digits);
  const Wide nano = scaleUpward(digits, multiplier->powerOfTen - std::ssize(fraction) + 9);
  return Quantity(negative ? -nano : nano);
}

std::int64_t Quantity::milli() const {
  const Wide magnitude = std::min<Wide>(((nano_ < 0 ? -nano_ : nano_) + 999'999) / 1'000'000, kInt64Max);
  return static_cast<std::int64_t>(nano_ < 0 ? -magnitude : magnitude);
}

double Quantity::approximate() const {
  Wide digits = nano_;
  int exponent = -9;
  for (; digits != 0 && digits % 1000 == 0; exponent += 3) digits /= 1000;
  const double power = std::pow(10.0, std::abs(exponent));
  return static_cast<double>(digits) * (exponent < 0 ? 1 / power : power);
}

std::string formatQuantity(std::int64_t milli, Notation notation) {
  if (milli == 0) return "0";
  if (milli % 1000 != 0) return fmt::format("{}m", milli);
  std::int64_t value = milli / 1000;
  const bool binary = notation == Notation::Binary && value % 1024 == 0;
  const std::int64_t base = binary ? 1024 : 1000;
  std::size_t power = 0;
  for (; value % base == 0; ++power) value /= base;
  if (power == 0) return std::to_string(value);
  return binary ? fmt::format("{}{}i", value, kBinaryPrefixes[power])
                : fmt::format("{}{}", value, kDecimalPrefixes[power + 3]);
}

}  // namespace rollscale::k8s
