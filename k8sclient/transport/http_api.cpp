#include "k8sclient/transport/http_api.h"

#include <algorithm>
#include <deque>
#include <set>

#include "k8sclient/log.h"
#include "k8sclient/objects/field.h"
#include "k8sclient/transport/background.h"
#include "k8sclient/transport/connection.h"

namespace rollscale::k8s {
namespace {

using namespace std::chrono_literals;

// The server drops idle connections at 90 s, and some load balancers at 60 s.
constexpr Duration kMaxIdle = 45s;
constexpr Duration kRenewalPause = 1s;
constexpr Duration kEarliestRenewal = 2min;

struct Call {
  Request request;
  OnData data;
  OnResponse done;
  Duration deadline{};
  std::shared_ptr<Connection> connection;
  Handle timer;
  Duration sentAt{};
  bool repeated = false;
};

void addHeader(std::string& head, std::string_view name, std::string_view value) {
  // A line break in a token or a user name would start a header of its own.
  head.append(name).append(": ").append(printable(value)).append("\r\n");
}

std::string acceptFor(const Request& request, bool watching) {
  if (!request.metadataOnly) return "application/json";
  return fmt::format("application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1,application/json",
                     watching ? "" : "List");
}

}  // namespace

class HttpApi::Pool {
 public:
  Pool(EventLoop& loop, Config config, std::string userAgent)
      : loop_(loop),
        config_(std::move(config)),
        userAgent_(std::move(userAgent)),
        credentials_(loadCredentials(config_, {}, loop.now())),
        dialer_(loop, config_, credentials_),
        renewedAt_(loop.uptime()),
        renewAt_(renewalTime()) {}

  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    while (!calls_.empty()) cancel(*calls_.begin());
  }

  std::weak_ptr<Call> begin(Request request, OnData data, OnResponse done) {
    const Duration deadline = loop_.uptime() + request.timeout;
    const auto call = std::make_shared<Call>(Call{.request = std::move(request),
                                                  .data = std::move(data),
                                                  .done = std::move(done),
                                                  .deadline = deadline});
    calls_.insert(call);
    start(call);
    return call;
  }

  void cancel(
      std::shared_ptr<Call> call) {  // NOLINT(performance-unnecessary-value-param): it may be the set's own
    if (call->connection) call->connection->close();
    call->timer.reset();
    calls_.erase(call);
  }

 private:
  struct Idle {
    std::shared_ptr<Connection> connection;
    Duration since;
  };

  void later(const std::shared_ptr<Call>& call, Duration delay,
             std::function<void(const std::shared_ptr<Call>&)> step) {
    call->timer =
        loop_.after(delay, [weak = std::weak_ptr(call), step = std::move(step)] { step(weak.lock()); });
  }

  void start(const std::shared_ptr<Call>& call) {
    const Duration remaining = call->deadline - loop_.uptime();
    if (remaining <= Duration::zero()) {
      later(call, {},
            [this](const auto& late) { finish(late, {.body = "timed out before it could be sent"}); });
      return;
    }
    renewCredentials();
    if (call->repeated && refused_ && renewal_.valid()) {
      later(call, kBackgroundPoll, [this](const auto& waiting) { start(waiting); });
      return;
    }
    const std::shared_ptr<Connection> pooled = call->repeated ? nullptr : takeIdle();
    call->sentAt = loop_.uptime();
    call->connection = pooled ? pooled : dialer_.open();
    call->connection->perform(
        {.request = encode(*call),
         .timeout = remaining,
         .largestReply = call->request.largestReply,
         .data = call->data,
         .done = [this, weak = std::weak_ptr(call), reused = pooled != nullptr, era = era_](
                     Response response) { onReply(weak.lock(), std::move(response), reused, era); }});
  }

  void onReply(const std::shared_ptr<Call>& call, Response response, bool reused, std::size_t era) {
    const std::shared_ptr<Connection> connection = std::exchange(call->connection, nullptr);
    if (response.status == 0) idle_.clear();  // they probably share its fate
    if (response.status != 0 && era == era_)
      idle_.push_back({.connection = connection, .since = loop_.uptime()});
    // A request that went out while credentials were being renewed is repeated with the new ones.
    const bool renewedSince = call->sentAt < renewedAt_;
    const bool outdated = response.status == 401 && (renewal_.valid() || renewedSince);
    if (response.status != 0 && !renewedSince) refused_ = response.status == 401;
    // The server may have closed a pooled connection as we wrote to it. Only reads are safe to repeat.
    const bool dropped = response.status == 0 && reused && call->request.method == Method::Get &&
                         !call->data && loop_.uptime() < call->deadline;
    if ((dropped || outdated) && !std::exchange(call->repeated, true)) {
      start(call);
    } else {
      finish(call, std::move(response));
    }
  }

  void finish(const std::shared_ptr<Call>& call, Response response) {
    calls_.erase(call);
    call->done(std::move(response));
  }

  std::shared_ptr<Connection> takeIdle() {
    while (!idle_.empty() && loop_.uptime() - idle_.front().since > kMaxIdle) idle_.pop_front();
    while (!idle_.empty()) {
      std::shared_ptr<Connection> connection = std::move(idle_.back().connection);
      idle_.pop_back();
      if (connection->reusable()) return connection;
    }
    return nullptr;
  }

  // Early, so that a slow plugin has finished before the old credentials expire.
  [[nodiscard]] Time renewalTime() const {
    return credentials_.expires -
           std::clamp<Duration>((credentials_.expires - loop_.now()) / 2, {}, kEarliestRenewal);
  }

  // The old credentials stay in use while a plugin runs, and if it fails.
  void renewCredentials() {
    const bool due = refused_ || loop_.now() >= renewAt_;
    if (!renewal_.valid() && due && loop_.uptime() - renewedAt_ >= kRenewalPause) {
      auto load = [config = config_, old = credentials_, now = loop_.now()] {
        return loadCredentials(config, old, now);
      };
      renewal_ =
          config_.exec ? inBackground(std::move(load)) : std::async(std::launch::deferred, std::move(load));
    }
    if (!isReady(renewal_)) return;
    renewedAt_ = loop_.uptime();
    try {
      adopt(renewal_.get());
      renewAt_ = renewalTime();
    } catch (const InputError& error) {
      logWarning("cannot renew credentials: {}", error.what());
    }
  }

  void adopt(Credentials fresh) {
    if (fresh.authority != credentials_.authority || fresh.certificate != credentials_.certificate ||
        fresh.key != credentials_.key) {
      dialer_ = Dialer(loop_, config_, fresh);
      idle_.clear();
      ++era_;
    }
    credentials_ = std::move(fresh);
    refused_ = false;
  }

  [[nodiscard]] std::string encode(const Call& call) const {
    const Request& request = call.request;
    std::string wire =
        fmt::format("{} {}{} HTTP/1.1\r\n", nameOf(request.method), config_.server.pathPrefix, request.path);
    addHeader(wire, "Host", config_.server.authority());
    addHeader(wire, "User-Agent", userAgent_);
    addHeader(wire, "Accept", acceptFor(request, call.data != nullptr));
    if (!credentials_.authorization.empty()) addHeader(wire, "Authorization", credentials_.authorization);
    for (const auto& [name, value] : config_.impersonation) addHeader(wire, name, value);
    for (const auto& [name, value] : request.headers) addHeader(wire, name, value);
    if (request.method != Method::Get) {
      if (std::ranges::count(request.headers, "Content-Type", &Headers::value_type::first) == 0)
        addHeader(wire, "Content-Type",
                  request.method == Method::Patch ? "application/merge-patch+json" : "application/json");
      addHeader(wire, "Content-Length", std::to_string(request.body.size()));
    }
    return wire.append("\r\n").append(request.body);
  }

  EventLoop& loop_;
  Config config_;
  std::string userAgent_;
  Credentials credentials_;
  Dialer dialer_;
  Duration renewedAt_;
  Time renewAt_;
  bool refused_ = false;  // the server has turned down the present credentials
  std::future<Credentials> renewal_;
  std::size_t era_ = 0;  // counts changes of certificate
  std::set<std::shared_ptr<Call>> calls_;
  std::deque<Idle> idle_;
};

HttpApi::HttpApi(EventLoop& loop, Config config, std::string userAgent)
    : pool_(std::make_shared<Pool>(loop, std::move(config), std::move(userAgent))) {}

HttpApi::~HttpApi() = default;

void HttpApi::send(Request request, OnResponse done) {
  pool_->begin(std::move(request), nullptr, std::move(done));
}

Handle HttpApi::stream(Request request, OnData data, OnResponse done) {
  class Stream final : public Cancellable {
   public:
    Stream(std::weak_ptr<Pool> pool, std::weak_ptr<Call> call)
        : pool_(std::move(pool)), call_(std::move(call)) {}
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() override {
      const auto pool = pool_.lock();
      if (auto call = call_.lock(); pool && call) pool->cancel(std::move(call));
    }

   private:
    std::weak_ptr<Pool> pool_;
    std::weak_ptr<Call> call_;
  };
  return std::make_unique<Stream>(pool_, pool_->begin(std::move(request), std::move(data), std::move(done)));
}

}  // namespace rollscale::k8s
