#include "tests/support/prometheus.h"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "k8sclient/api/resource.h"
#include "tests/support/control_plane.h"

namespace rollscale::testing {

Prometheus::Prometheus(const std::string& target, const Settings& settings) {
  const std::string rules = settings.rulesFile.empty() ? "" : "rule_files: [" + settings.rulesFile + "], ";
  const std::string config = folder_.write(
      "prometheus.yaml",
      fmt::format(R"({{global: {{scrape_interval: {}s{}}}, {}
      scrape_configs: [{{job_name: target, honor_labels: true, static_configs: [{{targets: ["{}"]}}]}}]}})",
                  settings.scrapeSeconds, rules.empty() ? "" : ", evaluation_interval: 1s", rules, target));
  const std::string program = findProgram(settings.program);
  // VictoriaMetrics would hide the last 30 s.
  process_.emplace(
      settings.program == "prometheus"
          ? Arguments{program, "--config.file=" + config, "--storage.tsdb.path=" + (folder_ / "data"),
                      "--web.listen-address=" + address()}
          : Arguments{program, "-promscrape.config=" + config, "-storageDataPath=" + (folder_ / "data"),
                      "-httpListenAddr=" + address(), "-search.latencyOffset=3s"});
  if (!eventually([&] { return query("up") == std::vector{1.0}; }))
    throw std::runtime_error(settings.program + " is not scraping: " + process_->log());
}

std::string Prometheus::address() const {
  return fmt::format("127.0.0.1:{}", port_.number());
}

std::vector<double> Prometheus::query(const std::string& expression) const {
  const k8s::Response reply = fetch(address(), k8s::withQuery("/api/v1/query", {{"query", expression}}));
  const boost::json::value body = reply.ok() ? boost::json::parse(reply.body) : nullptr;
  std::vector<double> values;
  for (const k8s::Field& series : k8s::Field(body)["data"]["result"].items())
    values.push_back(std::stod(series["value"].items().at(1).text()));
  return values;
}

Exporter::Exporter(std::function<std::string()> lines)
    : server_(std::nullopt, [lines = std::move(lines)](Exchange& exchange) {
        exchange.reply({.status = 200, .body = lines()});
      }) {}

std::string Exporter::address() const {
  return fmt::format("127.0.0.1:{}", server_.port());
}

}  // namespace rollscale::testing
