#pragma once

#include <optional>
#include <string>

#include "k8sclient/objects/field.h"
#include "strategies/units.h"

namespace rollscale {

// The annotation that stops every write to an object: true, false, or the time at which it expires.
class WriteHold {
 public:
  WriteHold() = default;
  explicit WriteHold(const k8s::Field& object);

  bool operator==(const WriteHold&) const = default;
  [[nodiscard]] bool isOn(Time now) const { return now < until_; }
  // Its value is none of those. It holds all the same, because someone reached for the brake.
  [[nodiscard]] bool isUnclear() const { return until_ == kUnclear; }
  [[nodiscard]] std::optional<Time> expiry() const;
  // To follow "it has".
  [[nodiscard]] std::string describe() const;

 private:
  static constexpr Time kUnclear = Time::max() - Duration(1);
  Time until_ = Time::min();
};

}  // namespace rollscale
