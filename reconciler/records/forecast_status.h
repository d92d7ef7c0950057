#pragma once

#include <boost/json/fwd.hpp>

#include "k8sclient/objects/enums.h"
#include "strategies/forecast/advice.h"

// An Autoscaler's status.forecast, in both directions.
namespace rollscale::forecast {

BOOST_DESCRIBE_ENUM(Mode, Disabled, Observe, Act)
BOOST_DESCRIBE_ENUM(Advice::State, NothingToForecast, Recalling, Learning, NoRecentDemand,
                    NoBetterThanReaction, Trusted)

// As a merge patch, in which null stands for what is not known.
boost::json::value encodeAdvice(const std::optional<Advice>& advice);
std::optional<Advice> decodeAdvice(const k8s::Field& fields);

}  // namespace rollscale::forecast
