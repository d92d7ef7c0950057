#pragma once

#include "cli/survey/gain.h"

namespace rollscale::cli {

Lines describeSurvey(const std::vector<Gain>& gains);
boost::json::object encodeSurvey(const std::vector<Gain>& gains);
std::string renderSurvey(const std::vector<Gain>& gains);

}  // namespace rollscale::cli
