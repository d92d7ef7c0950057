#include "reconciler/autoscaler/fleet.h"

namespace rollscale {

MetricSource& Fleet::sourceOf(const autoscaling::Metric& metric, Site& site) {
  if (metric.query) return prometheus_;
  if (metric.isResource()) return site.resourceMetrics;
  if (metric.source == autoscaling::Source::External) return site.externalMetrics;
  return site.customMetrics;
}

std::string Fleet::refusal(const std::string& cluster, const std::string& ns) const {
  if (cluster.empty()) return {};
  const auto member = members_.find(cluster);
  if (member == members_.end())
    return "rollscale was not started with a member cluster named \"" + cluster + "\"";
  if (!member->second.namespaces.contains(ns))
    return "member cluster \"" + cluster + "\" does not allow namespace " + ns;
  return {};
}

Site& Fleet::site(const std::string& cluster, const std::string& ns) {
  if (cluster.empty()) return home_;
  const auto [entry, added] = sites_.try_emplace({cluster, ns}, *members_.at(cluster).api,
                                                 home_.cluster.clock, ns, cluster, usageApi_);
  if (!added) return entry->second;
  for (const Cluster::Listener& listener : listeners_) {
    entry->second.cluster.listen(
        {.onLearned = listener.onLearned,
         .onWorkload = [cluster, notify = listener.onWorkload](WorkloadName name, bool specChanged) {
           name.cluster = cluster;
           if (notify) notify(name, specChanged);
         }});
  }
  return entry->second;
}

void Fleet::listen(const Cluster::Listener& listener) {
  listeners_.push_back(listener);
  home_.cluster.listen(listener);
}

}  // namespace rollscale
