#pragma once

#include <map>
#include <string>

#include <boost/json/object.hpp>

#include "cli/html/markup.h"

namespace rollscale::cli {

using FormValues = std::map<std::string, std::string>;

// What the form shows of an Autoscaler.
FormValues formOf(const boost::json::value& autoscaler);
// Changes only what differs from formOf(autoscaler), so that all the form does not show is kept.
// Throws InputError.
void applyForm(const FormValues& values, boost::json::value& autoscaler);
// The fields, without the form element or its buttons.
Html renderFields(FormValues values, bool existing);

}  // namespace rollscale::cli
