#pragma once

#include "cli/dashboard/policy_fields.h"

// Between an Autoscaler and the values of the policy form.
namespace rollscale::cli {

// For these values' schedules, and one more.
std::vector<PolicySection> sectionsFor(const FormValues& values);
// Moves schedules up into the rows of those that were emptied.
FormValues withoutEmptySchedules(FormValues values);
// Those of the values that belong to a schedule, and are not empty.
FormValues schedulesIn(const FormValues& values);
// A sentence on the metrics that the form has no field for, or empty.
std::string describeOtherMetrics(const boost::json::value& autoscaler);
FormValues formOf(const boost::json::value& autoscaler);
// Changes only what differs from formOf(autoscaler), so that all the form does not show is kept. The result
// may not be valid.
boost::json::value applyForm(const FormValues& values, boost::json::value autoscaler);
// Where a section's paths begin in this Autoscaler, if it has that part.
std::optional<JsonPath> rootOf(const PolicySection& section, const boost::json::value& autoscaler);
// The fields, without the form element or its buttons.
Html renderPolicyFields(const FormValues& values, const FormErrors& errors, bool existing);

}  // namespace rollscale::cli
