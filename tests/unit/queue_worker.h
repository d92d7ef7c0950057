#pragma once

#include <boost/json/value.hpp>

#include "reconciler/autoscaler/pin_request.h"
#include "reconciler/names.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {

// A workload that needs one pod for every ten items in a queue. It is Friday 2024-10-04, at 00:10 UTC.
class QueueWorker : public SimulatedOperator {
 protected:
  static constexpr const char* kQueueMetric =
      "{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}";

  void startWith(const std::string& spec, const std::string& strategy = "") {
    if (strategy.empty()) {
      create(deploymentObject(key, 2));
    } else {
      plural = "rollouts";
      for (const boost::json::value& object : rolloutObjects(key, 2, strategy)) create(object);
    }
    const bool hasMetrics = spec.find("metrics:") != std::string::npos;
    create(autoscalerObject("Autoscaler", key, strategy.empty() ? "Deployment" : "Rollout",
                            spec + (hasMetrics ? "" : fmt::format(", metrics: [{}]", kQueueMetric))));
    publishQueue();
    start();
    link->onArrival = [this, record = link->onArrival](const k8s::Request& request) {
      record(request);
      if (request.path.find("/events") != std::string::npos)
        events += at(yaml(request.body), "/reason") + ": " + at(yaml(request.body), "/message") + "\n";
    };
  }

  void publishQueue() {
    cluster.server.metrics.external.clear();
    if (queue)
      cluster.server.metrics.external.push_back(
          {.metric = "queue",
           .item = {.json =
                        sim::metricValueJson(key, "queue", *queue * 1000, k8s::formatTime(clock.now()))}});
    timers.after(5s, [this] { publishQueue(); });
  }

  Count sizeAfter(Duration wait) {
    clock.advance(wait);
    return replicasOf(plural);
  }
  // From midnight.
  Count sizeAt(Duration time) { return sizeAfter(Time(std::chrono::days(20000)) + time - clock.now()); }
  void setPin(const std::optional<bounds::Pin>& pin) {
    ASSERT_TRUE(cluster.server.handle(pinRequest(key, pin), "kubectl").ok());
  }
  void scaleByHand(Count replicas) { cluster.patch(plural, key, {{"spec", {{"replicas", replicas}}}}); }
  void loseCheckpoint() {
    cluster.server.handle(
        {.method = k8s::Method::Delete, .path = names::checkpoints().object(key), .body = "{}"}, "kubectl");
  }
  std::string status(const std::string& pointer) { return read("autoscalers", "/status" + pointer); }

  std::string events;  // as they were sent
  std::string plural = "deployments";
  std::optional<Count> queue = 20;  // absent while its metric fails
};

}  // namespace rollscale::testing
