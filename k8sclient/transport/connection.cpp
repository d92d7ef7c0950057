#include "k8sclient/transport/connection.h"

#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>

#include "k8sclient/auth/base64.h"
#include "k8sclient/objects/field.h"
#include "k8sclient/transport/asio_context.h"
#include "k8sclient/transport/resolver.h"
#include "k8sclient/transport/response_parser.h"

namespace rollscale::k8s {

namespace asio = boost::asio;
using asio::ip::tcp;

struct Dialer::Route {
  EventLoop& loop;
  Endpoint server;
  std::optional<Endpoint> proxy;
  std::string serverName;
  Resolver resolver;
  asio::ssl::context tls{asio::ssl::context::tls_client};
};

namespace {

constexpr Duration kDialTimeout = std::chrono::seconds(10);

Addresses lookUp(const std::string& host) {
  asio::io_context unused;
  boost::system::error_code error;
  Addresses addresses;
  for (const auto& entry : tcp::resolver(unused).resolve(host, "0", error))
    addresses.found.push_back(entry.endpoint().address().to_string());
  if (error) addresses.problem = error.message();
  return addresses;
}

// Notices a peer that has vanished within about half a minute.
void keepAlive(tcp::socket& socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_KEEPCNT, 3);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
}

class AsioConnection final : public Connection, public std::enable_shared_from_this<AsioConnection> {
 public:
  explicit AsioConnection(std::shared_ptr<Dialer::Route> route)
      : route_(std::move(route)), stream_(route_->loop.context().io, route_->tls) {}

  void perform(Exchange exchange) override {
    exchange_ = std::move(exchange);
    deadline_ = route_->loop.after(exchange_.timeout, [this] { fail("no answer in time"); });
    if (socket().is_open()) {
      sendRequest();
    } else {
      dial();
    }
  }

  bool reusable() override {
    pollfd hungUp{.fd = socket().native_handle(), .events = POLLIN, .revents = 0};
    return !closed_ && poll(&hungUp, 1, 0) == 0;
  }

  void close() override {
    closed_ = true;
    deadline_.reset();
    dialDeadline_.reset();
    addressPoll_.reset();
    Error ignored;
    socket().close(ignored);
  }

 private:
  using Error = boost::system::error_code;
  using Step = void (AsioConnection::*)();

  tcp::socket& socket() { return stream_.next_layer(); }

  // A completion handler that goes on to `next`, or fails the exchange.
  auto then(Step next) {
    return [self = shared_from_this(), next](Error error, const auto&... /*results*/) {
      if (self->closed_) return;
      if (error) {
        self->fail(self->explain(error));
      } else {
        (*self.*next)();
      }
    };
  }

  std::string explain(Error error) {
    const long verification = SSL_get_verify_result(stream_.native_handle());
    if (verification == X509_V_OK || SSL_get_verify_mode(stream_.native_handle()) == SSL_VERIFY_NONE)
      return error.message();
    return std::string("its certificate is not trusted: ") + X509_verify_cert_error_string(verification);
  }

  void dial() {
    dialDeadline_ = route_->loop.after(kDialTimeout, [this] { fail("could not connect in time"); });
    connect(route_->loop.uptime());
  }

  void connect(Duration began) {
    const Endpoint& first = route_->proxy ? *route_->proxy : route_->server;
    const std::optional<Addresses> addresses =
        isIpAddress(first.host) ? Addresses{.found = {first.host}} : route_->resolver.addressesFor(began);
    if (!addresses) {
      addressPoll_ = route_->loop.after(kBackgroundPoll, [this, began] { connect(began); });
    } else if (addresses->found.empty()) {
      addressPoll_ = route_->loop.after({}, [this, problem = addresses->problem] { fail(problem); });
    } else {
      std::vector<tcp::endpoint> endpoints;
      for (const std::string& address : addresses->found)
        endpoints.emplace_back(asio::ip::make_address(address), std::stoi(first.port));
      asio::async_connect(socket(), endpoints, then(&AsioConnection::openTunnel));
    }
  }

  void openTunnel() {
    keepAlive(socket());
    if (!route_->proxy) {
      secure();
      return;
    }
    const std::string target = route_->server.authority();
    const std::string& user = route_->proxy->userInfo;
    tunnelRequest_ = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" +
                     (user.empty() ? "" : "Proxy-Authorization: Basic " + encodeBase64(user) + "\r\n") +
                     "\r\n";
    parser_ = std::make_unique<ResponseParser>(nullptr, true);
    write(tunnelRequest_);
  }

  void secure() {
    tunnelRequest_.clear();
    if (!route_->server.tls) {
      sendRequest();
      return;
    }
    SSL* ssl = stream_.native_handle();
    std::string& name = route_->serverName;
    if (isIpAddress(name)) {
      X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str());
    } else {
      SSL_ctrl(ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
      SSL_set_hostflags(ssl, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
      SSL_set1_host(ssl, name.c_str());
    }
    encrypted_ = true;
    stream_.async_handshake(asio::ssl::stream_base::client, then(&AsioConnection::sendRequest));
  }

  void sendRequest() {
    dialDeadline_.reset();
    OnData data;
    if (exchange_.data) {
      data = [this](std::string_view bytes) {
        if (!closed_) exchange_.data(bytes);
      };
    }
    parser_ = std::make_unique<ResponseParser>(std::move(data), false);
    write(exchange_.request);
  }

  void write(const std::string& bytes) {
    if (encrypted_) {
      asio::async_write(stream_, asio::buffer(bytes), then(&AsioConnection::read));
    } else {
      asio::async_write(socket(), asio::buffer(bytes), then(&AsioConnection::read));
    }
  }

  void read() {
    auto onRead = [self = shared_from_this()](Error error, std::size_t size) { self->consume(error, size); };
    if (encrypted_) {
      stream_.async_read_some(asio::buffer(inbox_), std::move(onRead));
    } else {
      socket().async_read_some(asio::buffer(inbox_), std::move(onRead));
    }
  }

  void consume(Error error, std::size_t size) {
    if (closed_) return;
    std::string problem;
    if (!error) {
      problem = parser_->feed({inbox_.data(), size});
    } else {
      const bool ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      problem = ended ? parser_->feedEnd() : error.message();
    }
    if (closed_) return;
    if (!problem.empty()) {
      fail(problem);
    } else if (!parser_->done()) {
      read();
    } else if (tunnelRequest_.empty()) {
      if (!parser_->keepAlive()) close();
      finish(parser_->take());
    } else if (const Response reply = parser_->take(); reply.ok()) {
      secure();
    } else {
      fail("the proxy refused the tunnel with HTTP " + std::to_string(reply.status));
    }
  }

  void fail(const std::string& problem) {
    const auto self = shared_from_this();
    close();
    const std::string via = route_->proxy ? " through proxy " + route_->proxy->authority() : "";
    finish({.body = route_->server.authority() + via + ": " + problem});
  }

  void finish(Response response) {
    deadline_.reset();
    std::exchange(exchange_.done, nullptr)(std::move(response));
  }

  std::shared_ptr<Dialer::Route> route_;
  asio::ssl::stream<tcp::socket> stream_;
  Exchange exchange_;
  std::string tunnelRequest_;
  std::unique_ptr<ResponseParser> parser_;
  Handle deadline_;
  Handle dialDeadline_;
  Handle addressPoll_;
  std::array<char, 8192> inbox_{};
  bool encrypted_ = false;
  bool closed_ = false;
};

void configureTls(asio::ssl::context& tls, const Config& config, const Credentials& credentials) {
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  // Like Go, trust whatever the kubeconfig names, even if it is not a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(tls.native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  tls.set_verify_mode(config.skipVerification ? asio::ssl::verify_none : asio::ssl::verify_peer);
  std::string part = "the certificate authority";
  try {
    if (!credentials.authority.empty()) {
      tls.add_certificate_authority(asio::buffer(credentials.authority));
    } else if (!config.skipVerification) {
      tls.set_default_verify_paths();
    }
    if (credentials.certificate.empty()) return;
    part = "the client certificate";
    tls.use_certificate_chain(asio::buffer(credentials.certificate));
    part = "the client key";
    tls.use_private_key(asio::buffer(credentials.key), asio::ssl::context::pem);
  } catch (const boost::system::system_error& error) {
    throw InputError(part + " cannot be used: " + error.code().message());
  }
}

}  // namespace

Dialer::Dialer(EventLoop& loop, const Config& config, const Credentials& credentials)
    : route_(new Route{
          .loop = loop,
          .server = config.server,
          .proxy = config.proxy,
          .serverName = config.serverName.empty() ? config.server.host : config.serverName,
          .resolver = {loop, [host = config.proxy.value_or(config.server).host] { return lookUp(host); }}}) {
  if (config.proxy && config.proxy->tls)
    throw InputError("a proxy reached over https is not supported; use http");
  if (config.server.tls) configureTls(route_->tls, config, credentials);
}

std::shared_ptr<Connection> Dialer::open() const {
  return std::make_shared<AsioConnection>(route_);
}

}  // namespace rollscale::k8s
