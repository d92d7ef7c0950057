#include "strategies/forecast/history.h"

#include <algorithm>
#include <bit>

namespace rollscale::forecast {
namespace {

// A code is the middle of a float's bits: 7 of the exponent, for 2^-63 to 2^64, and 9 of the fraction.
constexpr int kBitsBelowCode = 14;
constexpr std::uint32_t kBitsOfCodeZero = std::bit_cast<std::uint32_t>(0x1p-63F);
constexpr Code kIdleCode = 1;

Code codeOfDemand(double demand) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(demand, 0x1p-63, 0x1p64)));
  const std::uint32_t rounded = (bits - kBitsOfCodeZero + (1U << (kBitsBelowCode - 1))) >> kBitsBelowCode;
  return std::max(static_cast<Code>(rounded), kIdleCode);
}

double demandOfCode(Code code) {
  if (code <= kIdleCode) return 0;
  return std::bit_cast<float>((std::uint32_t{code} << kBitsBelowCode) + kBitsOfCodeZero);
}

}  // namespace

void recordDemand(History& history, Minute minute, double demand) {
  Code& code = history[slotOf(minute, kHistoryMinutes)];
  code = std::max(code, codeOfDemand(demand));
}

void forgetMinutes(History& history, Minute first, Minute count) {
  for (Minute i = 0; i < std::min(count, kHistoryMinutes); ++i)
    history[slotOf(first + i, kHistoryMinutes)] = kNotSeen;
}

std::optional<Stretch> stretchOf(const History& history, Minute first, Minute count) {
  double sum = 0;
  int seen = 0;
  Code peak = kNotSeen;
  std::size_t slot = slotOf(first, kHistoryMinutes);
  for (Minute i = 0; i < count; ++i) {
    const Code code = history[slot];
    sum += demandOfCode(code);
    seen += code == kNotSeen ? 0 : 1;
    peak = std::max(peak, code);
    if (++slot == history.size()) slot = 0;
  }
  if (seen == 0) return std::nullopt;
  return Stretch{.mean = sum / seen, .peak = demandOfCode(peak)};
}

double typicalDemand(const History& history, Minute now) {
  std::vector<double> means;
  for (Minute days = 1; days <= 7; ++days) {
    const auto day = stretchOf(history, now - days * kDay, kDay);
    if (day && day->mean > 0) means.push_back(day->mean);
  }
  std::ranges::sort(means);
  return means.empty() ? 0 : means[means.size() / 2];
}

}  // namespace rollscale::forecast
