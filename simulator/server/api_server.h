#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "simulator/server/metrics_server.h"
#include "simulator/server/object_store.h"

namespace rollscale::sim {

// As much of the Kubernetes API as rollscale uses, in memory.
class ApiServer {
 public:
  explicit ApiServer(k8s::Clock& clock);

  // Makes a kind known to discovery, and returns its plural. Kinds of one name share their objects.
  std::string addKind(std::string_view apiVersion, const std::string& kind, bool scalable);
  k8s::Response handle(const k8s::Request& request, const std::string& manager);
  [[nodiscard]] bool serves(const Route& route) const;

  ObjectStore store;
  MetricsServer metrics;

 private:
  struct Kind {
    std::set<std::string> groups;
    std::string kind;
    bool scalable = false;
  };

  [[nodiscard]] k8s::Response discover(const Route& route) const;
  k8s::Response list(const Route& route);
  k8s::Response create(const Route& route, const std::string& body, const std::string& manager);
  k8s::Response change(const k8s::Request& request, const Route& route, const StoredPointer& object,
                       const std::string& manager);

  const Route& routeOf(const std::string& path);

  std::map<std::string, Kind> kinds_;
  std::unordered_map<std::string, Route> routes_;  // the same few paths are asked for again and again
};

// Whether an object belongs in the answer to a list or a watch.
bool isSelected(const Stored& object, const Route& route, const k8s::Selector& selector);

}  // namespace rollscale::sim
