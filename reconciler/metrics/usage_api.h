#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "reconciler/cluster.h"
#include "reconciler/metrics/metric_source.h"

namespace rollscale {

// The two questions that are put to metrics-server.
class UsageApi {
 public:
  using OnStamp = std::function<void(std::optional<Time>)>;

  virtual ~UsageApi() = default;
  virtual void list(const PodQuery& pods, OnAnswer done) = 0;
  // When a pod was last sampled, or nothing if that cannot be read.
  virtual void stampOf(const k8s::Key& pod, OnStamp done) = 0;
};

// For a cluster and its name, which is empty for the home cluster.
using ConnectUsageApi = std::function<std::unique_ptr<UsageApi>(Cluster&, const std::string&)>;
std::unique_ptr<UsageApi> throughApiServer(Cluster& cluster, const std::string& name);

}  // namespace rollscale
