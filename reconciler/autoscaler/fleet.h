#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "reconciler/metrics/adapter_metrics.h"
#include "reconciler/metrics/prometheus_metrics.h"
#include "reconciler/metrics/resource_metrics.h"

namespace rollscale {

// Another cluster that pools may use. The operator's administrator supplies these; an Autoscaler only names
// one.
struct MemberCluster {
  k8s::Api* api = nullptr;
  std::set<std::string> namespaces;  // those whose Autoscalers may use it
};
using MemberClusters = std::map<std::string, MemberCluster>;

struct Site {
  Site(k8s::Api& api, k8s::Clock& clock, std::string ns, const std::string& name,
       const ConnectUsageApi& usageApi)
      : cluster(api, clock, std::move(ns)),
        resourceMetrics(cluster, usageApi(cluster, name)),
        customMetrics(cluster),
        externalMetrics(cluster) {}

  Cluster cluster;
  ResourceMetrics resourceMetrics;
  CustomMetrics customMetrics;
  ExternalMetrics externalMetrics;
};

// The home cluster, and the namespaces of member clusters that Autoscalers have asked for.
class Fleet {
 public:
  Fleet(k8s::Api& api, k8s::Clock& clock, std::string ns, MemberClusters members = {},
        const PrometheusServers& servers = {}, ConnectUsageApi usageApi = throughApiServer)
      : usageApi_(std::move(usageApi)),
        home_(api, clock, std::move(ns), {}, usageApi_),
        members_(std::move(members)),
        prometheus_(servers, clock) {}

  Site& home() { return home_; }
  // Why Autoscalers in a namespace may not use a cluster, or empty. The home cluster has no name.
  [[nodiscard]] std::string refusal(const std::string& cluster, const std::string& ns) const;
  Site& site(const std::string& cluster, const std::string& ns);
  MetricSource& sourceOf(const autoscaling::Metric& metric, Site& site);
  // Hears from every site. Workloads in a member carry its name.
  void listen(const Cluster::Listener& listener);

 private:
  ConnectUsageApi usageApi_;
  Site home_;
  MemberClusters members_;
  PrometheusMetrics prometheus_;
  std::map<std::pair<std::string, std::string>, Site> sites_;
  std::vector<Cluster::Listener> listeners_;
};

}  // namespace rollscale
