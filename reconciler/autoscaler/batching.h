#pragma once

#include <string>
#include <vector>

#include "k8sclient/selector.h"

namespace rollscale {

struct PodQuery {
  std::string space;  // empty for all namespaces
  k8s::Selector selector;
};

struct Batch {
  PodQuery query;
  std::vector<std::size_t> serves;  // positions among the queries
};

// Few requests whose answers together hold the answers to all the queries, and little else.
std::vector<Batch> batchQueries(const std::vector<PodQuery>& queries, bool mayCrossNamespaces);

}  // namespace rollscale
