#pragma once

#include <functional>

#include <boost/json/value.hpp>

#include "strategies/units.h"

namespace rollscale::testing {

// The checkpoint in which an operator would have left its forecast, had it seen this demand for the eight
// days before `now`. `autoscaler` is the object as the server returned it.
boost::json::value storedForecast(const boost::json::value& autoscaler,
                                  const std::function<double(Time)>& demandAt, Time now);

}  // namespace rollscale::testing
