#include "reconciler/metrics/metric_fetcher.h"

namespace rollscale {
namespace {

constexpr Duration kMetricTimeout = std::chrono::seconds(10);
// After this a pass goes on with its other metrics, but the request keeps its place in the queue. It is
// longer than the time between passes, so the next is already due, and takes over the wait.
constexpr Duration kLongestWaitInQueue = std::chrono::seconds(20);

void tell(std::vector<OnAnswer>& askers, MetricAnswer answer) {
  const auto shared = std::make_shared<const MetricAnswer>(std::move(answer));
  for (const OnAnswer& asker : std::exchange(askers, {})) asker(shared);
}

}  // namespace

void MetricFetcher::fetch(Cluster& cluster, const std::string& path, autoscaling::Source source,
                          std::string lane, OnAnswer done) {
  fetch(
      path, cluster.api, {.path = path, .lane = std::move(lane)},
      [&cluster, source](const k8s::Response& response) {
        return decodeAnswer(response, source, cluster.pods.store);
      },
      std::move(done));
}

void MetricFetcher::fetch(const std::string& question, k8s::Api& api, k8s::Request request,
                          std::function<MetricAnswer(const k8s::Response&)> decode, OnAnswer done) {
  const auto [entry, isFirst] = inFlight_.try_emplace(question);
  Waiting& waiting = entry->second;
  if (waiting.askers.empty()) {
    waiting.patience = clock_.after(kLongestWaitInQueue, [&waiting] {
      tell(waiting.askers, {.failure = "its source is slow, and this query is still waiting its turn"});
    });
  }
  waiting.askers.push_back(std::move(done));
  if (!isFirst) return;
  request.timeout = kMetricTimeout;
  api.send(std::move(request),
           [this, own = entry, decode = std::move(decode)](const k8s::Response& response) {
             tell(inFlight_.extract(own).mapped().askers, decode(response));
           });
}

}  // namespace rollscale
