#pragma once

#include <string>
#include <vector>

#include "reconciler/metrics/metric_answer.h"

namespace rollscale {

struct Batch {
  PodQuery query;
  std::vector<std::size_t> serves;  // positions among the queries
};

// Few requests whose answers together hold the answers to all the queries, and little else.
std::vector<Batch> batchQueries(const std::vector<PodQuery>& queries, bool mayCrossNamespaces);

}  // namespace rollscale
