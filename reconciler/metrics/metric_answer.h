#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "k8sclient/api/api.h"
#include "k8sclient/cache/store.h"
#include "reconciler/records/pod_record.h"

namespace rollscale {

struct PodQuery {
  std::string ns;  // empty for all namespaces
  k8s::Selector selector;
  bool othersWait = false;  // the asker has metrics from elsewhere too
};

struct PodSample {
  std::string ns;
  std::string name;
  autoscaling::Sample sample;
  std::vector<autoscaling::Container> containers;  // resource metrics only
};

// Of a Prometheus query.
struct Series {
  std::string key;  // its pod's name or its revision's hash, or else all its labels
  std::string ns;   // empty if it does not say
  double value = 0;
};

// One reply from a source, which may serve many Autoscalers.
struct MetricAnswer {
  // A sample of a pod that is not in our cache.
  struct Stray {
    PodSample sample;
    k8s::Labels labels;
  };
  std::string failure;
  bool queryRefused = false;    // the failure is the query's own fault
  std::vector<PodSample> pods;  // by namespace and name
  std::vector<Stray> strays;
  k8s::Selector askedWith;     // of a Pods metric, whose strays have no labels
  std::vector<Series> series;  // by key
  autoscaling::Sample total;
};
using AnswerPointer = std::shared_ptr<const MetricAnswer>;
inline constexpr std::string_view kNoSamples = "the metrics API has no samples for it";

PodSample decodePodSample(const k8s::Field& item, autoscaling::Source source);
MetricAnswer decodeAnswer(const k8s::Response& response, autoscaling::Source source,
                          const k8s::Store<PodRecord>& knownPods);

// One Autoscaler's part of an answer.
autoscaling::Reading readAnswer(const MetricAnswer& answer, const autoscaling::Metric& metric,
                                const autoscaling::SourceTraits& source, const autoscaling::Policy& policy,
                                const std::string& ns, const k8s::Selector& selector,
                                const std::vector<autoscaling::Pod>& pods);

}  // namespace rollscale
