#pragma once

#include "k8sclient/auth/config.h"
#include "reconciler/metrics/prometheus_metrics.h"

namespace rollscale::cli {

struct ServerEntry {
  std::string name;
  k8s::Config connection;
  PrometheusServer server;  // not yet connected
};

// Reads the file of --prometheus-servers. Throws InputError.
std::vector<ServerEntry> readServersFile(const std::string& path);

}  // namespace rollscale::cli
