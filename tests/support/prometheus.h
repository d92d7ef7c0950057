#pragma once

#include "tests/support/client.h"
#include "tests/support/test_server.h"

namespace rollscale::testing {

// A real Prometheus, or a server with its API, on loopback. It scrapes one address.
class Prometheus {
 public:
  struct Settings {
    std::string program = "prometheus";  // or victoria-metrics
    std::string rulesFile;
    int scrapeSeconds = 1;
  };
  Prometheus(const std::string& target, const Settings& settings);

  [[nodiscard]] std::string address() const;
  // The value of each series that an instant query gives.
  [[nodiscard]] std::vector<double> query(const std::string& expression) const;
  Process& process() { return *process_; }

 private:
  Folder folder_;
  ReservedPort port_;
  std::optional<Process> process_;
};

// Serves what `lines` gives, to be scraped.
class Exporter {
 public:
  explicit Exporter(std::function<std::string()> lines);
  [[nodiscard]] std::string address() const;

 private:
  TestServer server_;
};

}  // namespace rollscale::testing
