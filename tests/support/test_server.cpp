#include "tests/support/test_server.h"

#include <atomic>
#include <list>
#include <poll.h>
#include <thread>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

namespace rollscale::testing {
namespace {

namespace net = boost::asio;
using Socket = net::ip::tcp::socket;

net::ip::tcp::endpoint loopback(unsigned port) {
  return {net::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)};
}

void relay(Socket& client, unsigned port) {
  Socket server(client.get_executor());
  boost::system::error_code error;
  server.connect(loopback(port), error);
  std::array<char, 16384> block{};
  std::array<pollfd, 2> ends{{{client.native_handle(), POLLIN, 0}, {server.native_handle(), POLLIN, 0}}};
  while (!error && poll(ends.data(), ends.size(), -1) > 0) {
    const bool upward = ends[0].revents != 0;
    const std::size_t size = (upward ? client : server).read_some(net::buffer(block), error);
    if (!error) net::write(upward ? server : client, net::buffer(block, size), error);
  }
}

std::string peerName(SSL* ssl) {
  std::array<char, 256> name{};
  if (X509* peer = SSL_get0_peer_certificate(ssl))
    X509_NAME_get_text_by_NID(X509_get_subject_name(peer), NID_commonName, name.data(), name.size());
  return name.data();
}

template <typename Stream>
void serveRequests(Stream& stream, Socket& socket, const std::string& clientName,
                   const TestServer::Handler& handler) {
  boost::beast::flat_buffer buffer;
  for (bool open = true; open;) {
    boost::system::error_code error;
    boost::beast::http::request<boost::beast::http::string_body> request;
    boost::beast::http::read(stream, buffer, request, error);
    if (error) return;
    Exchange exchange{.method = request.method_string(),
                      .target = request.target(),
                      .body = request.body(),
                      .clientName = clientName,
                      .write =
                          [&](std::string_view bytes) {
                            return net::write(stream, net::buffer(bytes), error) == bytes.size();
                          },
                      .tunnel = [&](unsigned port) { relay(socket, port); }};
    for (const auto& header : request) {
      std::string& value = exchange.headers[boost::to_lower_copy(std::string(header.name_string()))];
      value += (value.empty() ? "" : ",") + std::string(header.value());
    }
    handler(exchange);
    open = exchange.keepOpen;
  }
}

}  // namespace

Certificate makeCertificate(const Folder& folder, const std::string& commonName, const std::string& names,
                            const std::string& organization) {
  Certificate certificate{.file = folder / (commonName + ".crt"), .keyFile = folder / (commonName + ".key")};
  mustRun({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
           "-days", "2", "-subj", "/O=" + organization + "/CN=" + commonName, "-addext",
           "subjectAltName=" + names, "-keyout", certificate.keyFile, "-out", certificate.file});
  return certificate;
}

// A socket that is bound and does not listen lets one other listen there, if both allow the address's reuse.
ReservedPort::ReservedPort() {
  net::io_context io;
  net::ip::tcp::acceptor bound(io, net::ip::tcp::v4());
  bound.set_option(net::socket_base::reuse_address(true));
  bound.bind(loopback(0));
  number_ = bound.local_endpoint().port();
  socket_ = bound.release();
}

ReservedPort::~ReservedPort() {
  close(socket_);
}

void Exchange::reply(const k8s::Response& response) const {
  const std::string wait =
      response.retryAfter ? fmt::format("Retry-After: {}\r\n", response.retryAfter->count() / 1000) : "";
  write(fmt::format("HTTP/1.1 {} Status\r\nContent-Type: application/json\r\n{}Content-Length: {}\r\n\r\n{}",
                    response.status, wait, response.body.size(), response.body));
}

class TestServer::Running {
 public:
  Running(const std::optional<Certificate>& certificate, Handler handler)
      : handler_(std::move(handler)), secure_(certificate.has_value()) {
    if (certificate) {
      tls_.use_certificate_chain_file(certificate->file);
      tls_.use_private_key_file(certificate->keyFile, net::ssl::context::pem);
      // Asks for a client certificate, and takes any.
      SSL_CTX_set_verify(tls_.native_handle(), SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
    }
    accepting_ = std::jthread([this] { accept(); });
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  ~Running() {
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
    accepting_.join();
    for (Peer& peer : peers_) ::shutdown(peer.socket.native_handle(), SHUT_RDWR);
  }

  [[nodiscard]] unsigned port() const { return acceptor_.local_endpoint().port(); }
  [[nodiscard]] int connections() const { return connections_; }

 private:
  struct Peer {
    explicit Peer(Socket accepted) : socket(std::move(accepted)) {}
    Socket socket;
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void accept() {
    for (boost::system::error_code error;;) {
      Socket socket = acceptor_.accept(error);
      if (error) return;
      ++connections_;
      peers_.remove_if([](const Peer& peer) { return peer.finished.load(); });
      Peer& peer = peers_.emplace_back(std::move(socket));
      peer.thread = std::jthread([this, &peer] {
        serve(peer.socket);
        ::shutdown(peer.socket.native_handle(), SHUT_RDWR);
        peer.finished = true;
      });
    }
  }

  void serve(Socket& socket) {
    boost::system::error_code error;
    socket.set_option(net::ip::tcp::no_delay(true), error);
    if (!secure_) {
      serveRequests(socket, socket, {}, handler_);
      return;
    }
    net::ssl::stream<Socket&> stream(socket, tls_);
    stream.handshake(net::ssl::stream_base::server, error);
    if (!error) serveRequests(stream, socket, peerName(stream.native_handle()), handler_);
  }

  Handler handler_;
  bool secure_;
  net::io_context io_;
  net::ssl::context tls_{net::ssl::context::tls_server};
  net::ip::tcp::acceptor acceptor_{io_, loopback(0)};
  std::atomic<int> connections_ = 0;
  std::list<Peer> peers_;
  std::jthread accepting_;
};

TestServer::TestServer(const std::optional<Certificate>& certificate, Handler handler)
    : running_(std::make_unique<Running>(certificate, std::move(handler))) {}
TestServer::~TestServer() = default;

unsigned TestServer::port() const {
  return running_->port();
}

int TestServer::connections() const {
  return running_->connections();
}

}  // namespace rollscale::testing
