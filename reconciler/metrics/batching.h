#pragma once

#include <string>
#include <vector>

#include "k8sclient/api/clock.h"
#include "reconciler/metrics/metric_source.h"

namespace rollscale {

struct Batch {
  PodQuery query;
  std::vector<std::size_t> serves;  // positions among the queries
};

// Few requests whose answers together hold the answers to all the queries, and little else.
std::vector<Batch> batchQueries(const std::vector<PodQuery>& queries, bool mayCrossNamespaces);

// Sends the queries that are made together as such batches.
class QueryBatcher {
 public:
  struct Source {
    std::function<void(const PodQuery&, OnAnswer)> fetch;
    // Whether a batch's answer will do for one of its queries. If not, that is sent again by itself.
    std::function<bool(const MetricAnswer&, const PodQuery&)> answers;
    bool mayCrossNamespaces = false;
  };

  QueryBatcher(k8s::Clock& clock, Source source) : clock_(clock), source_(std::move(source)) {}
  void ask(const PodQuery& pods, OnAnswer done);
  [[nodiscard]] bool isIdle() const { return !flush_; }

 private:
  void flush();

  k8s::Clock& clock_;
  Source source_;
  std::vector<PodQuery> queries_;
  std::vector<OnAnswer> askers_;
  k8s::Handle flush_;
};

}  // namespace rollscale
