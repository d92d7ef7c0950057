#pragma once

#include <boost/json/object.hpp>

#include "cli/output.h"
#include "reconciler/autoscaler/step.h"

// A Prometheus metric's query, and which of its series were used.
namespace rollscale::cli {

Lines explainQuery(const Reasoning& reasoning, std::size_t metric);
boost::json::object encodeQueryExplanation(const Reasoning& reasoning, std::size_t metric);

}  // namespace rollscale::cli
