#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"
#include "simulator/server/route.h"

namespace rollscale::sim {

// Answers the three metrics APIs from items that it is given as JSON text.
class MetricsServer {
 public:
  struct Item {
    k8s::Labels podLabels;
    std::optional<k8s::Labels> seriesLabels;  // what a metric's selector is matched against, if known
    std::string json;
  };
  struct Custom {
    k8s::Key object;
    std::string plural;  // of the object's kind
    std::string metric;
    Item item;
  };
  struct External {
    std::string metric;
    Item item;
  };

  static bool serves(const Route& route) { return route.group.ends_with("metrics.k8s.io"); }
  [[nodiscard]] k8s::Response answer(const Route& route) const;

  std::map<k8s::Key, Item> pods;
  std::vector<Custom> custom;
  std::vector<External> external;
  bool down = false;
};

// Items in the APIs' own formats.
std::string podMetricsJson(const k8s::Key& pod, const k8s::Labels& labels, const std::string& container,
                           std::int64_t cpuMilli, std::int64_t memoryBytes, const std::string& timestamp,
                           k8s::Duration window);
std::string metricValueJson(const k8s::Key& object, const std::string& metric, std::int64_t milli,
                            const std::string& timestamp);

}  // namespace rollscale::sim
