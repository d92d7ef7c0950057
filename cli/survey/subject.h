#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "cli/visit.h"

namespace rollscale::cli {

// One metric, as far as the simulator can play it.
struct Usage {
  enum class Source : std::uint8_t { Metrics, HpaStatus, Assumed };
  BOOST_DESCRIBE_NESTED_ENUM(Source, Metrics, HpaStatus, Assumed)
  autoscaling::Metric metric;
  Source source = Source::Assumed;
  double ratio = 1;  // to its target, on the present count
  autoscaling::Milli request = 0;
};

// An autoscaled workload, as a survey finds it. It shares nothing with the caches, so any thread may read it.
struct Subject {
  k8s::Key key;
  std::string kind;
  std::string scaler;       // its kind and name
  std::string obstacle;     // why it is not played
  bool cannotGain = false;  // the obstacle is itself the answer
  Count replicas = -1;      // if it is not known
  Count minReplicas = 1;
  Count maxReplicas = 1;
  boost::json::value behavior;
  boost::json::value strategy;
  bool hasMinReadySeconds = false;
  // The busiest metric of each sort.
  std::optional<Usage> cpu;
  std::optional<Usage> memory;
  std::optional<Usage> traffic;
  std::optional<Duration> startUp;
  std::optional<double> spread;  // of its pods' CPU samples, as a part of their mean
};

// Each workload with an HPA or a ScaledObject. A name may be either's. Throws InputError if there is none.
std::vector<Subject> findSubjects(const Visit& visit, const std::string& name);

}  // namespace rollscale::cli
