#pragma once

#include <memory>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/auth/config.h"
#include "k8sclient/auth/credentials.h"
#include "k8sclient/transport/event_loop.h"

namespace rollscale::k8s {

// One HTTP/1.1 connection to an API server, which connects when it is first used.
class Connection {
 public:
  virtual ~Connection() = default;

  struct Exchange {
    std::string request;  // as it goes on the wire
    Duration timeout{};
    std::size_t largestReply = kMaxReplyBytes;
    OnData data;  // when set, it takes the body of a successful reply
    OnResponse done;
  };
  virtual void perform(Exchange exchange) = 0;
  // Whether it is open and idle, and the server has not hung up.
  [[nodiscard]] virtual bool reusable() = 0;
  // No callback runs after this.
  virtual void close() = 0;
};

// Opens connections that share one set of certificates.
class Dialer {
 public:
  // Throws InputError if a certificate or key cannot be used.
  Dialer(EventLoop& loop, const Config& config, const Credentials& credentials);
  [[nodiscard]] std::shared_ptr<Connection> open() const;

  struct Route;

 private:
  std::shared_ptr<Route> route_;
};

}  // namespace rollscale::k8s
