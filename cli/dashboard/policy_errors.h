#pragma once

#include "cli/dashboard/policy_form.h"
#include "k8sclient/api/api.h"

// The operator's and the API server's complaints, each at its field of the form and in the form's words.
namespace rollscale::cli {

// All that is wrong with these values, once they are applied to this Autoscaler.
FormErrors checkPolicyForm(FormValues values, const boost::json::value& autoscaler);
// Of a write of `written` that was refused.
FormErrors errorsInRefusal(const k8s::Response& reply, const FormValues& values,
                           const boost::json::value& written);

}  // namespace rollscale::cli
