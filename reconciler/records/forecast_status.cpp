#include "reconciler/records/forecast_status.h"

#include <cmath>

#include <boost/json/value.hpp>

#include "k8sclient/objects/timestamp.h"

namespace rollscale::forecast {

boost::json::value encodeAdvice(const std::optional<Advice>& advice) {
  if (!advice) return nullptr;
  const auto orNull = [](std::optional<Count> count) {
    return count ? boost::json::value(*count) : boost::json::value();
  };
  return boost::json::object{{"state", k8s::enumName(advice->state)},
                             {"time", k8s::formatTime(advice->at)},
                             {"horizonSeconds", advice->horizon.count() / 1000},
                             {"replicasAhead", orNull(advice->ahead)},
                             {"replicasExpected", orNull(advice->expected)},
                             {"replicasNeeded", orNull(advice->actual)},
                             {"learningSeconds", advice->learningLeft.count() / 1000},
                             {"errorPercent", std::llround(std::min(100 * advice->errorRatio, 1e6))}};
}

std::optional<Advice> decodeAdvice(const k8s::Field& fields) try {
  if (!fields) return std::nullopt;
  return Advice{.state = k8s::decodeEnum<Advice::State>(fields["state"]),
                .at = fields["time"].time().value_or(Time()),
                .horizon = std::chrono::seconds(fields["horizonSeconds"].integer().value_or(0)),
                .ahead = fields["replicasAhead"].integer(),
                .expected = fields["replicasExpected"].integer(),
                .actual = fields["replicasNeeded"].integer(),
                .learningLeft = std::chrono::seconds(fields["learningSeconds"].integer().value_or(0)),
                .errorRatio = static_cast<double>(fields["errorPercent"].integer().value_or(100)) / 100};
} catch (const k8s::FieldError&) {
  // It is written again by the next pass, and must not stop that.
  return std::nullopt;
}

}  // namespace rollscale::forecast
