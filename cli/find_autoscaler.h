#pragma once

#include "cli/session.h"

namespace rollscale::cli {

// By its own name, or else by its target's. Throws InputError if there is not exactly one.
AutoscalerRecord findAutoscaler(Session& session, const CommonFlags& common, const std::string& written);

}  // namespace rollscale::cli
