#include "reconciler/metrics/resource_metrics.h"

namespace rollscale {

// One bad selector must fail only its own query.
ResourceMetrics::ResourceMetrics(Cluster& cluster, std::unique_ptr<UsageApi> api)
    : api_(std::move(api)),
      batcher_(cluster.clock,
               {.fetch = [this](const PodQuery& pods, OnAnswer done) { fetch(pods, std::move(done)); },
                .answers = [](const MetricAnswer& answer, const PodQuery&) { return !answer.queryRefused; },
                .mayCrossNamespaces = cluster.scope().empty()}) {}

// metrics-server does not lag, so its old samples are doubted until they are seen to advance.
autoscaling::SourceTraits ResourceMetrics::traitsOf(const autoscaling::Metric& /*metric*/) const {
  return {.scope = autoscaling::Scope::Pod, .longestLag = std::chrono::minutes(2)};
}

void ResourceMetrics::ask(const autoscaling::Metric& /*metric*/, const PodQuery& pods, OnAnswer done) {
  batcher_.ask(pods, std::move(done));
}

void ResourceMetrics::fetch(const PodQuery& pods, OnAnswer done) {
  api_->list(pods, [this, done = std::move(done)](const AnswerPointer& answer) {
    noteSampledPod(*answer);
    done(answer);
  });
}

void ResourceMetrics::noteSampledPod(const MetricAnswer& answer) {
  const auto newest =
      std::ranges::max_element(answer.pods, {}, [](const PodSample& pod) { return pod.sample.at; });
  if (newest != answer.pods.end()) sampledPod_ = {.ns = newest->ns, .name = newest->name};
}

}  // namespace rollscale
