#pragma once

#include <memory>
#include <span>
#include <string>

#include <boost/system/error_code.hpp>
#include <openssl/ssl.h>

namespace rollscale::k8s {

// The client's side of TLS on a non-blocking socket. It reads the socket itself, and leaves writing to the
// caller. Asio's stream would keep 70 KB of buffers for each connection, even an idle one.
// Errors are Asio's: would_block until the socket is readable again, and eof once the server has closed.
class TlsSession {
 public:
  using Error = boost::system::error_code;
  TlsSession(SSL_CTX* context, int socket, std::string serverName);

  Error handshake();
  std::size_t read(std::span<char> block, Error& error);
  // What to send for these bytes, after anything that the protocol itself still has to send.
  std::string encrypt(std::string_view bytes);
  // Why the server's certificate was refused, or empty.
  [[nodiscard]] std::string distrust() const;

 private:
  [[nodiscard]] Error errorOf(int result) const;

  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
};

}  // namespace rollscale::k8s
