#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "k8sclient/api/api.h"
#include "tests/support/process.h"

namespace rollscale::testing {

struct Certificate {
  std::string file;
  std::string keyFile;
};
// Self-signed, so it is its own authority. `names` is as in "DNS:localhost,IP:127.0.0.1".
Certificate makeCertificate(const Folder& folder, const std::string& commonName, const std::string& names,
                            const std::string& organization = "tests");

// A loopback port for another program to listen on. While this lives the kernel gives it to nobody else, even
// when that program is down.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort();

  [[nodiscard]] unsigned number() const { return number_; }

 private:
  int socket_ = -1;
  unsigned number_ = 0;
};

struct Exchange {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  // by lower-case name; repeats are joined with commas
  std::string body;
  std::string clientName;  // from its certificate
  // Sends raw bytes, and says whether the client is still there.
  std::function<bool(std::string_view)> write;
  // Relays this connection to a loopback port until either side closes.
  std::function<void(unsigned port)> tunnel;
  bool keepOpen = true;

  void reply(const k8s::Response& response) const;
};

// An HTTP server on loopback, with a thread for each connection.
class TestServer {
 public:
  using Handler = std::function<void(Exchange&)>;
  TestServer(const std::optional<Certificate>& certificate, Handler handler);
  ~TestServer();

  [[nodiscard]] unsigned port() const;
  [[nodiscard]] int connections() const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace rollscale::testing
