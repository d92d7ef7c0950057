#pragma once

#include "cli/output.h"
#include "cli/tune/search.h"

namespace rollscale::cli {

// Why the recommended policy may not do what was asked, or empty.
std::string doubtAbout(const Tuning& tuning);
Lines describeTuning(const sim::Scenario& scenario, const Tuning& tuning);
boost::json::object encodeTuning(const Tuning& tuning);
std::string renderTuning(const sim::Scenario& scenario, const Tuning& tuning);

}  // namespace rollscale::cli
