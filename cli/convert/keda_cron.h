#pragma once

#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {

// The schedule for a cron trigger's metadata. `notes` gets the hours at which KEDA would differ from it.
boost::json::object scheduleForCronTrigger(const k8s::Field& settings, const std::string& name,
                                           std::vector<std::string>& notes);

}  // namespace rollscale::cli
