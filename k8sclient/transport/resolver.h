#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "k8sclient/transport/background.h"

namespace rollscale::k8s {

struct Addresses {
  std::vector<std::string> found;
  std::string problem;
};

// The addresses of one host. Connections share a lookup, which no other host's waits behind, and use the last
// answer when a new one is slow or fails.
class Resolver {
 public:
  // `lookUp` blocks, on another thread.
  Resolver(Clock& clock, std::function<Addresses()> lookUp) : clock_(clock), lookUp_(std::move(lookUp)) {}

  // For a connection that began at that uptime. With nothing yet, ask again shortly.
  std::optional<Addresses> addressesFor(Duration began);

 private:
  Clock& clock_;
  std::function<Addresses()> lookUp_;
  std::future<Addresses> lookup_;
  Duration startedAt_{};
  Duration lastStartedAt_ = Duration::min();
  Addresses last_;
};

}  // namespace rollscale::k8s
