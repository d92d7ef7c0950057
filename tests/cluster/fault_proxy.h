#pragma once

#include <atomic>
#include <string>

#include "tests/support/client.h"
#include "tests/support/test_server.h"

namespace rollscale::testing {

// Stands between the operator and the API server, and passes on the operator's own credentials.
class FaultProxy {
 public:
  FaultProxy(const Certificate& certificate, k8s::Config upstream);
  FaultProxy(const FaultProxy&) = delete;
  FaultProxy& operator=(const FaultProxy&) = delete;
  ~FaultProxy() { stopping_ = true; }

  [[nodiscard]] std::string url() const;
  // Open watches stay open, but nothing more comes through them.
  void silenceWatches() { ++era_; }

  std::atomic<bool> refusing = false;
  std::atomic<bool> holding = false;         // new requests wait
  std::atomic<bool> cuttingStreams = false;  // each at a random byte
  std::atomic<int> throttlePercent = 0;
  std::atomic<int> repliesToLose = 0;     // of writes, which are applied
  std::atomic<bool> tripOnWrite = false;  // after one write, nothing gets through until `tripped` is cleared
  std::atomic<bool> tripped = false;
  std::atomic<int> faults = 0;

 private:
  void forward(Exchange& exchange);
  void relayWatch(Exchange& exchange, Client& client, const k8s::Request& request);

  k8s::Config upstream_;
  std::atomic<int> era_ = 0;
  std::atomic<bool> stopping_ = false;
  TestServer server_;
};

}  // namespace rollscale::testing
