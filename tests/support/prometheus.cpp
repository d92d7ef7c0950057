#include "tests/support/prometheus.h"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "k8sclient/api/resource.h"
#include "tests/support/control_plane.h"

namespace rollscale::testing {

Prometheus::Prometheus(const std::string& target, const std::string& rulesFile) {
  const std::string config = folder_.write(
      "prometheus.yaml",
      fmt::format(R"({{global: {{scrape_interval: 1s, evaluation_interval: 1s}}, rule_files: [{}],
      scrape_configs: [{{job_name: target, honor_labels: true, static_configs: [{{targets: ["{}"]}}]}}]}})",
                  rulesFile, target));
  process_.emplace(Arguments{findProgram("prometheus"), "--config.file=" + config,
                             "--storage.tsdb.path=" + (folder_ / "data"),
                             "--web.listen-address=" + address()});
  if (!eventually([&] { return query("up") == std::vector{1.0}; }))
    throw std::runtime_error("Prometheus is not scraping: " + process_->log());
}

std::string Prometheus::address() const {
  return fmt::format("127.0.0.1:{}", port_.number());
}

boost::json::value Prometheus::get(const std::string& path) const {
  const k8s::Response reply = fetch(address(), "/api/v1/" + path);
  return reply.ok() ? boost::json::parse(reply.body).at("data") : nullptr;
}

std::vector<double> Prometheus::query(const std::string& expression) const {
  const boost::json::value data = get(k8s::withQuery("query", {{"query", expression}}));
  std::vector<double> values;
  for (const k8s::Field& series : k8s::Field(data)["result"].items())
    values.push_back(std::stod(series["value"].items().at(1).text()));
  return values;
}

}  // namespace rollscale::testing
