#include "reconciler/metrics/metric_fetcher.h"

namespace rollscale {
namespace {

constexpr Duration kMetricTimeout = std::chrono::seconds(10);
// After this a pass goes on with its other metrics, but the request keeps its place in the queue. It is
// longer than the time between passes, so the next is already due, and takes over the wait.
constexpr Duration kLongestWait = std::chrono::seconds(20);

void tell(std::vector<OnAnswer>& askers, MetricAnswer answer) {
  const auto shared = std::make_shared<const MetricAnswer>(std::move(answer));
  for (const OnAnswer& asker : std::exchange(askers, {})) asker(shared);
}

}  // namespace

void MetricFetcher::fetch(const std::string& path, autoscaling::Source source, std::string lane,
                          OnAnswer done) {
  const auto [entry, isFirst] = inFlight_.try_emplace(path);
  Waiting& waiting = entry->second;
  if (waiting.askers.empty()) {
    waiting.patience = cluster_.clock.after(kLongestWait, [&waiting] {
      tell(waiting.askers, {.failure = "the metrics API is slow, and this query is still waiting its turn"});
    });
  }
  waiting.askers.push_back(std::move(done));
  if (!isFirst) return;
  cluster_.api.send({.path = path, .lane = std::move(lane), .timeout = kMetricTimeout},
                    [this, path, source](const k8s::Response& response) {
                      tell(inFlight_.extract(path).mapped().askers,
                           decodeAnswer(response, source, cluster_.pods.store));
                    });
}

}  // namespace rollscale
