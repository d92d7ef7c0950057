#include "reconciler/metrics/usage_api.h"

#include "reconciler/metrics/metric_fetcher.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

std::optional<Time> stampIn(const k8s::Response& response) try {
  return response.ok() ? k8s::ParsedJson(response.body)["timestamp"].time() : std::nullopt;
} catch (const k8s::InputError&) {
  return std::nullopt;
}

class AggregatedUsageApi final : public UsageApi {
 public:
  explicit AggregatedUsageApi(Cluster& cluster) : cluster_(cluster), fetcher_(cluster.clock) {}

  void list(const PodQuery& pods, OnAnswer done) override {
    fetcher_.fetch(
        cluster_,
        k8s::withQuery(names::podMetrics().collection(pods.ns), {{"labelSelector", pods.selector.text()}}),
        autoscaling::Source::Resource, "resource metrics", std::move(done));
  }

  void stampOf(const k8s::Key& pod, OnStamp done) override {
    cluster_.api.send(
        {.path = names::podMetrics().object(pod), .lane = "probe", .timeout = autoscaling::kSyncPeriod},
        [done = std::move(done)](const k8s::Response& response) { done(stampIn(response)); });
  }

 private:
  Cluster& cluster_;
  MetricFetcher fetcher_;
};

}  // namespace

std::unique_ptr<UsageApi> throughApiServer(Cluster& cluster, const std::string& /*name*/) {
  return std::make_unique<AggregatedUsageApi>(cluster);
}

}  // namespace rollscale
