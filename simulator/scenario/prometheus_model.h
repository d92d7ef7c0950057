#pragma once

#include <deque>
#include <map>

#include "k8sclient/api/api.h"
#include "k8sclient/api/timer_group.h"
#include "strategies/autoscaling/policy.h"

namespace rollscale::sim {

// Answers a policy's queries as rate() would, from counters that pods have had scraped. So a step takes the
// whole window to show, a new pod reads low, and one that has gone fades. A Value target gets what the
// average request met.
class PrometheusModel final : public k8s::Api {
 public:
  struct Usage {
    double requests = 0;  // a second
    double cores = 0;
    double bytes = 0;

    [[nodiscard]] double of(autoscaling::Query::Subject subject) const;
  };

  PrometheusModel(const autoscaling::Policy& policy, k8s::Clock& clock, Duration scrapeInterval);

  // What a pod has used since the last scrape. One that was first seen `age` old is taken to have used as
  // much before.
  void scrape(const std::string& pod, const std::string& revision, Usage usage, Duration age);

  void send(k8s::Request request, k8s::OnResponse done) override;
  k8s::Handle stream(k8s::Request request, k8s::OnData data, k8s::OnResponse done) override;

  bool down = false;

 private:
  struct Counters {
    std::string revision;
    std::deque<std::pair<Time, Usage>> scrapes;  // each with the rates since the one before
  };

  [[nodiscard]] std::string answer(const autoscaling::Metric& metric) const;

  const autoscaling::Policy& policy_;
  k8s::Clock& clock_;
  Duration interval_;
  Duration longestWindow_{};
  std::map<std::string, Counters> pods_;
  k8s::TimerGroup replies_;
};

}  // namespace rollscale::sim
