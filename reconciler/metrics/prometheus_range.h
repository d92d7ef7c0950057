#pragma once

#include "reconciler/metrics/prometheus_metrics.h"

// One series over a stretch of time, as a scenario's load.
namespace rollscale {

struct RangeQuery {
  std::string server;
  std::string text;
  std::string ns;  // on whose behalf it is asked
  Time from;
  Time to;
  Duration step{};
};

struct RangeSample {
  Time at;
  double value = 0;
};

// In order of time. Prometheus gives at most 11,000 points at once.
std::vector<k8s::Request> rangeRequests(const RangeQuery& range, const PrometheusServer& server);
// Throws InputError if the query is at fault, and runtime_error if the server is.
void appendRangeAnswer(const k8s::Response& response, std::vector<RangeSample>& samples);

}  // namespace rollscale
