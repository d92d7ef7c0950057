#include "k8sclient/transport/connection.h"

#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/write.hpp>

#include "k8sclient/auth/base64.h"
#include "k8sclient/objects/field.h"
#include "k8sclient/transport/asio_context.h"
#include "k8sclient/transport/resolver.h"
#include "k8sclient/transport/response_parser.h"
#include "k8sclient/transport/tls_session.h"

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
      : route_(std::move(route)), socket_(route_->loop.context().io) {}

  void perform(Exchange exchange) override {
    exchange_ = std::move(exchange);
    deadline_ = route_->loop.after(exchange_.timeout, [this] { fail("no answer in time"); });
    if (socket_.is_open()) {
      sendRequest();
    } else {
      dial();
    }
  }

  bool reusable() override {
    pollfd hungUp{.fd = socket_.native_handle(), .events = POLLIN, .revents = 0};
    return !closed_ && poll(&hungUp, 1, 0) == 0;
  }

  void close() override {
    closed_ = true;
    deadline_.reset();
    dialDeadline_.reset();
    addressPoll_.reset();
    Error ignored;
    socket_.close(ignored);
  }

 private:
  using Error = boost::system::error_code;
  using Step = void (AsioConnection::*)();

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
    const std::string distrust = tls_ ? tls_->distrust() : "";
    return distrust.empty() ? error.message() : "its certificate is not trusted: " + distrust;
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
      asio::async_connect(socket_, endpoints, then(&AsioConnection::openTunnel));
    }
  }

  void openTunnel() {
    keepAlive(socket_);
    socket_.non_blocking(true);
    if (!route_->proxy) {
      secure();
      return;
    }
    const std::string target = route_->server.authority();
    const std::string& user = route_->proxy->userInfo;
    tunnelling_ = true;
    parser_ = std::make_unique<ResponseParser>(nullptr, true);
    write("CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" +
              (user.empty() ? "" : "Proxy-Authorization: Basic " + encodeBase64(user) + "\r\n") + "\r\n",
          &AsioConnection::read);
  }

  void secure() {
    tunnelling_ = false;
    if (route_->server.tls)
      tls_.emplace(route_->tls.native_handle(), socket_.native_handle(), route_->serverName);
    shakeHands();
  }

  void shakeHands() {
    const Error error = tls_ ? tls_->handshake() : Error();
    if (error == asio::error::would_block) {
      write({}, &AsioConnection::awaitHandshake);
    } else if (error) {
      fail(explain(error));
    } else {
      sendRequest();
    }
  }

  void awaitHandshake() { socket_.async_wait(tcp::socket::wait_read, then(&AsioConnection::shakeHands)); }

  void sendRequest() {
    dialDeadline_.reset();
    OnData data;
    if (exchange_.data) {
      data = [this](std::string_view bytes) {
        if (!closed_) exchange_.data(bytes);
      };
    }
    parser_ = std::make_unique<ResponseParser>(std::move(data), false, exchange_.largestReply);
    write(std::move(exchange_.request), &AsioConnection::read);
  }

  void write(std::string bytes, Step next) {
    outbox_ = tls_ ? tls_->encrypt(bytes) : std::move(bytes);
    asio::async_write(socket_, asio::buffer(outbox_), then(next));
  }

  void read() {
    std::array<char, 16384> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Error error;
    const std::size_t size = tls_ ? tls_->read(block, error) : socket_.read_some(asio::buffer(block), error);
    if (error == asio::error::would_block) {
      socket_.async_wait(tcp::socket::wait_read, then(&AsioConnection::read));
    } else if (error) {
      onRead(error == asio::error::eof ? parser_->feedEnd() : error.message());
    } else {
      onRead(parser_->feed({block.data(), size}));
    }
  }

  void onRead(const std::string& problem) {
    if (closed_) return;
    if (!problem.empty()) {
      fail(problem);
    } else if (!parser_->done()) {
      // Others get a turn between the blocks of a long reply.
      asio::post(socket_.get_executor(), [next = then(&AsioConnection::read)] { next(Error()); });
    } else if (!tunnelling_) {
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
  tcp::socket socket_;
  std::optional<TlsSession> tls_;
  Exchange exchange_;
  std::string outbox_;
  std::unique_ptr<ResponseParser> parser_;
  Handle deadline_;
  Handle dialDeadline_;
  Handle addressPoll_;
  bool tunnelling_ = false;  // the reply that is awaited is the proxy's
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
