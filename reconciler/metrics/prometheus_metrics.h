#pragma once

#include <set>

#include "k8sclient/api/dispatcher.h"
#include "reconciler/metrics/metric_fetcher.h"

namespace rollscale {

// The operator's administrator supplies these; an Autoscaler only names one.
struct PrometheusServer {
  k8s::Api* api = nullptr;
  std::set<std::string> namespaces;  // those whose Autoscalers may use it, or "*"
  // In their values, ${namespace} stands for the Autoscaler's.
  k8s::Headers headers;
  k8s::Headers parameters;

  [[nodiscard]] bool allows(const std::string& ns) const {
    return namespaces.contains(ns) || namespaces.contains("*");
  }
  // `call` is an endpoint of the query API, with at least one parameter.
  [[nodiscard]] k8s::Request request(const std::string& call, const std::string& query,
                                     const std::string& ns) const;
};
using PrometheusServers = std::map<std::string, PrometheusServer>;

// Instant queries. Each server has a queue of its own, in which namespaces take turns.
class PrometheusMetrics final : public MetricSource {
 public:
  PrometheusMetrics(const PrometheusServers& servers, k8s::Clock& clock);

  [[nodiscard]] autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const override;
  void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) override;

 private:
  struct Link {
    Link(PrometheusServer settings, k8s::Clock& clock)
        : server(std::move(settings)), queue(*server.api, clock) {}
    PrometheusServer server;
    k8s::Dispatcher queue;
  };
  // An answer that came after its asker had gone on.
  struct Late {
    AnswerPointer answer;
    k8s::Handle expiry;
  };

  OnAnswer impatiently(const std::string& question, OnAnswer done);

  k8s::Clock& clock_;
  std::map<std::string, Link> links_;
  MetricFetcher fetcher_;
  std::map<std::string, Late> late_;
};

}  // namespace rollscale
