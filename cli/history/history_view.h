#pragma once

#include <boost/json/object.hpp>

#include "cli/output.h"
#include "reconciler/history/pages.h"

namespace rollscale::cli {

// What is asked of a history: the entries from one time to another.
struct Stretch {
  Time since;
  Time now;
};

// Times are in the local zone.
Lines describeHistory(const StoredHistory& history, Stretch stretch);
boost::json::object encodeHistory(const StoredHistory& history, Stretch stretch);

}  // namespace rollscale::cli
