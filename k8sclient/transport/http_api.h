#pragma once

#include <memory>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/auth/config.h"
#include "k8sclient/transport/event_loop.h"

namespace rollscale::k8s {

// A real API server, over pooled connections, with credentials that are renewed as they expire.
// The server names the field manager after `userAgent`, up to its first slash.
class HttpApi final : public Api {
 public:
  // Loads the first credentials, and throws InputError if they cannot be used.
  HttpApi(EventLoop& loop, Config config, std::string userAgent);
  ~HttpApi() override;

  void send(Request request, OnResponse done) override;
  Handle stream(Request request, OnData data, OnResponse done) override;

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace rollscale::k8s
