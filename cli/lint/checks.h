#pragma once

#include "cli/lint/finding.h"

namespace rollscale::cli {

struct LintResult {
  std::size_t autoscalers = 0;  // how many were checked
  Findings findings;
};

// Judges each Autoscaler and HPA by the operator's own decoders and rules, against the objects beside it.
LintResult checkAutoscalers(const Inventory& inventory);

}  // namespace rollscale::cli
