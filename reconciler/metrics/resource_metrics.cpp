#include "reconciler/metrics/resource_metrics.h"

#include "reconciler/metrics/batching.h"

namespace rollscale {
namespace {

constexpr Duration kGatherTime = std::chrono::milliseconds(5);

}  // namespace

// metrics-server does not lag, so its old samples are doubted until they are seen to advance.
autoscaling::SourceTraits ResourceMetrics::traitsOf(const autoscaling::Metric& /*metric*/) const {
  return {.scope = autoscaling::Scope::Pod, .longestLag = std::chrono::minutes(2)};
}

void ResourceMetrics::ask(const autoscaling::Metric& /*metric*/, const PodQuery& pods, OnAnswer done) {
  queries_.push_back(pods);
  askers_.push_back(std::move(done));
  if (!flush_) flush_ = cluster_.clock.after(kGatherTime, [this] { flush(); });
}

void ResourceMetrics::flush() {
  std::vector<PodQuery> queries = std::exchange(queries_, {});
  std::vector<OnAnswer> askers = std::exchange(askers_, {});
  for (const Batch& batch : batchQueries(queries, cluster_.scope().empty())) {
    std::vector<std::pair<PodQuery, OnAnswer>> served;
    served.reserve(batch.serves.size());
    for (const std::size_t index : batch.serves)
      served.emplace_back(std::move(queries[index]), std::move(askers[index]));
    api_->list(batch.query, [this, served = std::move(served)](const AnswerPointer& answer) {
      noteSampledPod(*answer);
      for (const auto& [own, asker] : served) {
        // One bad selector must fail only its own query.
        if (answer->queryRefused && served.size() > 1) {
          api_->list(own, asker);
        } else {
          asker(answer);
        }
      }
    });
  }
  flush_.reset();
}

void ResourceMetrics::noteSampledPod(const MetricAnswer& answer) {
  const auto newest =
      std::ranges::max_element(answer.pods, {}, [](const PodSample& pod) { return pod.sample.at; });
  if (newest != answer.pods.end()) sampledPod_ = {.ns = newest->ns, .name = newest->name};
}

}  // namespace rollscale
