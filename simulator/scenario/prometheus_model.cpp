#include "simulator/scenario/prometheus_model.h"

#include <fmt/core.h>

#include "k8sclient/api/resource.h"
#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::sim {

double PrometheusModel::Usage::of(autoscaling::Query::Subject subject) const {
  switch (subject) {
    case autoscaling::Query::Subject::Traffic: return requests;
    case autoscaling::Query::Subject::Cpu: return cores;
    case autoscaling::Query::Subject::Memory: return bytes;
  }
  return 0;
}

PrometheusModel::PrometheusModel(const autoscaling::Policy& policy, k8s::Clock& clock,
                                 Duration scrapeInterval)
    : policy_(policy), clock_(clock), interval_(scrapeInterval), replies_(clock) {
  for (const autoscaling::Metric& metric : policy.metrics) {
    if (metric.query) longestWindow_ = std::max({longestWindow_, metric.query->window, interval_});
  }
}

void PrometheusModel::scrape(const std::string& pod, const std::string& revision, Usage usage, Duration age) {
  if (longestWindow_ == Duration::zero()) return;
  const Time now = clock_.now();
  auto& scrapes = pods_.try_emplace(pod, Counters{.revision = revision}).first->second.scrapes;
  const Duration unseen = scrapes.empty() && age > 2 * interval_ ? longestWindow_ : Duration();
  for (Duration ago = unseen / interval_ * interval_; ago >= Duration::zero(); ago -= interval_)
    scrapes.emplace_back(now - ago, usage);
  while (scrapes.front().first < now - longestWindow_ - interval_) scrapes.pop_front();
}

std::string PrometheusModel::answer(const autoscaling::Metric& metric) const {
  const autoscaling::Query& query = *metric.query;
  const Duration window = std::max(query.window, interval_);
  struct Sum {
    double rates = 0;
    double weights = 0;
  };
  std::map<std::string, Sum> series;
  for (const auto& [name, pod] : pods_) {
    std::string labels;
    if (query.scope == autoscaling::Scope::Pod) labels = fmt::format(R"("pod":"{}")", name);
    if (query.scope == autoscaling::Scope::Revision)
      labels = fmt::format(R"("pod_template_hash":"{}")", pod.revision);
    for (const auto& [at, usage] : pod.scrapes) {
      if (at <= clock_.now() - (window / interval_ * interval_)) continue;
      Sum& sum = series[labels];
      const double weight = query.accumulates ? 1 : usage.requests + 1e-9;
      sum.rates += weight * usage.of(query.subject);
      sum.weights += weight;
    }
  }
  std::string result;
  for (const auto& [labels, sum] : series) {
    result +=
        fmt::format(R"({}{{"metric":{{{}}},"value":[0,"{}"]}})", result.empty() ? "" : ",", labels,
                    sum.rates / (query.accumulates ? autoscaling::real(window / interval_) : sum.weights));
  }
  return R"({"status":"success","data":{"resultType":"vector","result":[)" + result + "]}}";
}

void PrometheusModel::send(k8s::Request request, k8s::OnResponse done) {
  std::erase_if(pods_, [&](const auto& pod) {
    return pod.second.scrapes.back().first < clock_.now() - longestWindow_;
  });
  const auto metric = std::ranges::find_if(policy_.metrics, [&](const autoscaling::Metric& each) {
    return each.query && request.body == "query=" + k8s::escape(each.query->text);
  });
  const bool answers = !down && metric != policy_.metrics.end();
  replies_.after(Duration(1), [done = std::move(done),
                               reply = answers ? k8s::Response{.status = 200, .body = answer(*metric)}
                                               : k8s::Response{.status = 503}] { done(reply); });
}

k8s::Handle PrometheusModel::stream(k8s::Request /*request*/, k8s::OnData /*data*/, k8s::OnResponse done) {
  return clock_.after({}, [done = std::move(done)] { done({.status = 405}); });
}

}  // namespace rollscale::sim
