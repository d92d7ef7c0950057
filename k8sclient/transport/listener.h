#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "k8sclient/transport/event_loop.h"

namespace rollscale::k8s {

// A small plain-HTTP server for an operator's own pages. A request may have 8 KiB of headers and 64 KiB of
// body, and 15 s to be sent and answered. At most 32 are open at once.
class Listener {
 public:
  struct Visit {
    std::string method;
    std::string target;
    std::map<std::string, std::string> headers;  // by lower-case name
    std::string body;
  };
  struct Page {
    unsigned status = 200;
    std::string body;
    std::string contentType = "text/plain; charset=utf-8";
    std::vector<std::string> headers;  // whole lines, without their ends
  };
  using Reply = std::function<void(const Page&)>;
  using Handler = std::function<void(const Visit&, const Reply&)>;

  // `address` is host:port, with a literal address or none for all. Throws InputError if it is malformed.
  Listener(EventLoop& loop, const std::string& address, Handler handler);
  ~Listener();
  [[nodiscard]] std::string address() const;
  [[nodiscard]] bool isLoopback() const;

 private:
  class Acceptor;
  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace rollscale::k8s
