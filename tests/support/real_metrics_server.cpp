#include "tests/support/real_metrics_server.h"

#include <fmt/core.h>

namespace rollscale::testing {

RealMetricsServer::RealMetricsServer(const std::string& program, ControlPlane& plane)
    : scrapedAt_(wallClock()),
      startedAt_(scrapedAt_ - std::chrono::hours(1)),
      kubelet_(plane.certificate(), [this](Exchange& exchange) {
        exchange.reply({.status = 200, .body = countersAt(wallClock())});
      }) {
  plane.admin().create(yaml(fmt::format(
      R"({{apiVersion: v1, kind: Node, metadata: {{name: only}}, status: {{addresses: [{{type: InternalIP, address: 127.0.0.1}}],
      daemonEndpoints: {{kubeletEndpoint: {{Port: {}}}}}}}}})",
      kubelet_.port())));
  process_.emplace(Arguments{
      program, "--kubeconfig=" + plane.kubeconfig(), "--authentication-kubeconfig=" + plane.kubeconfig(),
      "--authorization-kubeconfig=" + plane.kubeconfig(), "--bind-address=127.0.0.1",
      fmt::format("--secure-port={}", port()), "--tls-cert-file=" + plane.certificate().file,
      "--tls-private-key-file=" + plane.certificate().keyFile, "--kubelet-insecure-tls",
      "--kubelet-use-node-status-port", "--kubelet-preferred-address-types=InternalIP",
      "--metric-resolution=10s", "--kubelet-request-timeout=5s"});
}

void RealMetricsServer::setUsage(std::map<k8s::Key, PodUsage> usage) {
  const std::scoped_lock lock(mutex_);
  usage_ = std::move(usage);
}

std::string RealMetricsServer::countersAt(Time now) {
  // Readers round a rate up to whole millicores, so rounding errors must not take it past one.
  constexpr double kMargin = 1e-3;
  const std::scoped_lock lock(mutex_);
  const double seconds = std::chrono::duration<double>(now - std::exchange(scrapedAt_, now)).count();
  const auto stamp = now.time_since_epoch().count();
  std::string lines =
      fmt::format("node_cpu_usage_seconds_total {0} {0}\nnode_memory_working_set_bytes 1 {0}\n", stamp);
  for (const auto& [pod, usage] : usage_) {
    // It takes a counter of 0 for a missing one.
    double& used = cpuSeconds_.try_emplace(pod, 1).first->second;
    used += std::max(static_cast<double>(usage.cpuMilli) - kMargin, 0.0) * seconds / 1000;
    const auto add = [&](std::string_view series, auto value) {
      lines += fmt::format("container_{}{{container=\"app\",namespace=\"{}\",pod=\"{}\"}} {} {}\n", series,
                           pod.ns, pod.name, value, stamp);
    };
    add("cpu_usage_seconds_total", used);
    add("memory_working_set_bytes", std::max<std::int64_t>(usage.memoryBytes, 1));
    add("start_time_seconds", startedAt_.time_since_epoch().count() / 1000);
  }
  return lines;
}

}  // namespace rollscale::testing
