#pragma once

#include "tests/support/client.h"
#include "tests/support/test_server.h"

namespace rollscale::testing {

// A real Prometheus on loopback, which scrapes one address every second.
class Prometheus {
 public:
  explicit Prometheus(const std::string& target, const std::string& rulesFile = {});

  [[nodiscard]] std::string address() const;
  // The `data` of a reply from its HTTP API, or null.
  [[nodiscard]] boost::json::value get(const std::string& path) const;
  // The value of each series that an instant query gives.
  [[nodiscard]] std::vector<double> query(const std::string& expression) const;

 private:
  Folder folder_;
  ReservedPort port_;
  std::optional<Process> process_;
};

}  // namespace rollscale::testing
