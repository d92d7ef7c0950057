#include "reconciler/records/hold.h"

#include <fmt/core.h>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"

namespace rollscale {

WriteHold::WriteHold(const k8s::Field& object) {
  const k8s::Field annotation = object["metadata"]["annotations"][names::kHoldAnnotation];
  const std::string value = annotation.text();
  if (!annotation || value == "false") return;
  until_ = value == "true" ? Time::max() : k8s::parseTime(value).value_or(kUnclear);
}

std::optional<Time> WriteHold::expiry() const {
  return until_ > Time::min() && until_ < kUnclear ? std::optional(until_) : std::nullopt;
}

std::string WriteHold::describe() const {
  std::string detail;
  if (const std::optional<Time> until = expiry()) detail = " until " + k8s::formatTime(*until);
  if (isUnclear()) detail = ", which will not expire, since it is not a time such as 2027-03-01T18:00:00Z";
  return fmt::format("the annotation {}{}", names::kHoldAnnotation, detail);
}

}  // namespace rollscale
