#pragma once

#include <bitset>
#include <chrono>

namespace rollscale::bounds {

using LocalMinute = std::chrono::local_time<std::chrono::minutes>;

// The minutes on a wall clock that a cron line names. There is at least one in any eight years.
struct Cron {
  std::bitset<60> minutes;
  std::bitset<24> hours;
  std::bitset<32> days;
  std::bitset<13> months;
  std::bitset<7> weekdays;  // from Sunday
  bool eitherDay = false;   // a day may match by its date or by its weekday

  bool operator==(const Cron&) const = default;
  [[nodiscard]] bool matches(LocalMinute minute) const;
  [[nodiscard]] LocalMinute after(LocalMinute minute) const;
  [[nodiscard]] LocalMinute atOrBefore(LocalMinute minute) const;
};

}  // namespace rollscale::bounds
