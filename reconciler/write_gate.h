#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "k8sclient/api/api.h"

namespace rollscale {

// The last thing that a request passes. It refuses writes while `open` says no, so neither a dry run nor a
// leader that has lost its Lease can write, whatever is still queued. It also counts replies.
class WriteGate final : public k8s::Api {
 public:
  using Counts = std::map<std::pair<k8s::Method, int>, std::uint64_t>;  // by method and HTTP status

  WriteGate(k8s::Api& server, std::function<bool()> open, Counts& counts)
      : server_(server), open_(std::move(open)), counts_(counts) {}

  void send(k8s::Request request, k8s::OnResponse done) override;
  k8s::Handle stream(k8s::Request request, k8s::OnData data, k8s::OnResponse done) override;

 private:
  k8s::OnResponse counted(k8s::Method method, k8s::OnResponse done);

  k8s::Api& server_;
  std::function<bool()> open_;
  Counts& counts_;
};

}  // namespace rollscale
