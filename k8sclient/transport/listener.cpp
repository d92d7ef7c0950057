#include "k8sclient/transport/listener.h"

#include <charconv>
#include <deque>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "k8sclient/auth/endpoint.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/field.h"
#include "k8sclient/transport/asio_context.h"

namespace rollscale::k8s {
namespace {

using Tcp = boost::asio::ip::tcp;
using SocketError = boost::system::error_code;

constexpr std::uint32_t kMaxHeaderBytes = 8192;
constexpr std::uint64_t kMaxBodyBytes = 65536;
constexpr std::size_t kMaxSessions = 32;
constexpr Duration kSessionTimeout = std::chrono::seconds(15);

// One request and its answer.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(EventLoop& loop, Tcp::socket socket, Listener::Handler handler)
      : socket_(std::move(socket)),
        handler_(std::move(handler)),
        deadline_(loop.after(kSessionTimeout, [this] { end(); })) {
    parser_.header_limit(kMaxHeaderBytes);
    parser_.body_limit(kMaxBodyBytes);
  }

  void read() {
    boost::beast::http::async_read(
        socket_, buffer_, parser_, [self = shared_from_this()](SocketError error, std::size_t) {
          if (!error) {
            self->handle();
            return;
          }
          const bool tooLarge = error == boost::beast::http::error::header_limit ||
                                error == boost::beast::http::error::body_limit;
          self->answer({.status = tooLarge ? 413U : 400U, .body = error.message() + "\n"});
        });
  }

  void end() {
    SocketError ignored;
    socket_.close(ignored);
  }

 private:
  void handle() {
    auto& request = parser_.get();
    Listener::Visit visit{
        .method = request.method_string(), .target = request.target(), .body = std::move(request.body())};
    for (const auto& header : request)
      visit.headers[boost::to_lower_copy(std::string(header.name_string()))] = header.value();
    handler_(visit, [self = shared_from_this()](const Listener::Page& page) { self->answer(page); });
  }

  void answer(const Listener::Page& page) {
    reply_ = fmt::format(
        "HTTP/1.1 {} \r\nContent-Type: {}\r\nContent-Length: {}\r\nX-Content-Type-Options: "
        "nosniff\r\nConnection: close\r\n",
        page.status, page.contentType, page.body.size());
    for (const std::string& header : page.headers) reply_ += printable(header) + "\r\n";
    reply_ += "\r\n" + page.body;
    boost::asio::async_write(socket_, boost::asio::buffer(reply_),
                             [self = shared_from_this()](SocketError, std::size_t) {});
  }

  Tcp::socket socket_;
  Listener::Handler handler_;
  Handle deadline_;
  boost::beast::flat_buffer buffer_{kMaxHeaderBytes + kMaxBodyBytes};
  boost::beast::http::request_parser<boost::beast::http::string_body> parser_;
  std::string reply_;
};

// The port follows the last colon, so $(POD_IP):8091 works for IPv6 too.
Tcp::endpoint parseListenAddress(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string name = colon == 0 ? "0.0.0.0" : address.substr(0, colon);
  std::erase_if(name, [](char each) { return each == '[' || each == ']'; });
  SocketError error;
  const auto host = boost::asio::ip::make_address(name == "localhost" ? "127.0.0.1" : name, error);
  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  if (error || colon == std::string::npos ||
      std::from_chars(&address[colon + 1], end, port) != std::from_chars_result{end, {}}) {
    throw InputError("--listen takes an IP address and a port, such as 127.0.0.1:8091");
  }
  return {host, port};
}

}  // namespace

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(EventLoop& loop, const Tcp::endpoint& address, Handler handler)
      : loop_(loop), acceptor_(loop.context().io, address), handler_(std::move(handler)) {}

  void accept() {
    acceptor_.async_accept([weak = weak_from_this()](SocketError error, Tcp::socket socket) {
      const auto self = weak.lock();
      if (!self) return;
      if (!error) self->admit(std::move(socket));
      self->pause_ =
          self->loop_.after(Duration(error ? 100 : 0), [acceptor = self.get()] { acceptor->accept(); });
    });
  }

  [[nodiscard]] Tcp::endpoint address() const { return acceptor_.local_endpoint(); }

 private:
  // The oldest session makes way, so that idle connections cannot keep a liveness probe out.
  void admit(Tcp::socket socket) {
    std::erase_if(sessions_, [](const auto& session) { return session.expired(); });
    if (sessions_.size() >= kMaxSessions) {
      sessions_.front().lock()->end();
      sessions_.pop_front();
    }
    const auto session = std::make_shared<Session>(loop_, std::move(socket), handler_);
    sessions_.push_back(session);
    session->read();
  }

  EventLoop& loop_;
  Tcp::acceptor acceptor_;
  Handler handler_;
  std::deque<std::weak_ptr<Session>> sessions_;
  Handle pause_;
};

Listener::Listener(EventLoop& loop, const std::string& address, Handler handler) {
  try {
    acceptor_ = std::make_shared<Acceptor>(loop, parseListenAddress(address), std::move(handler));
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot listen on " + address + ": " + error.code().message());
  }
  acceptor_->accept();
}

Listener::~Listener() = default;

std::string Listener::address() const {
  const Tcp::endpoint bound = acceptor_->address();
  return Endpoint{.host = bound.address().to_string(), .port = std::to_string(bound.port())}.authority();
}

bool Listener::isLoopback() const {
  return acceptor_->address().address().is_loopback();
}

}  // namespace rollscale::k8s
