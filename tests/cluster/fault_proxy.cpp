#include "tests/cluster/fault_proxy.h"

#include <fmt/core.h>

namespace rollscale::testing {

FaultProxy::FaultProxy(const Certificate& certificate, k8s::Config upstream)
    : upstream_(std::move(upstream)),
      server_(certificate, [this](Exchange& exchange) { forward(exchange); }) {}

std::string FaultProxy::url() const {
  return fmt::format("https://127.0.0.1:{}", server_.port());
}

void FaultProxy::forward(Exchange& exchange) {
  while (holding && !stopping_) sleepFor(Duration(20));
  k8s::Config config = upstream_;
  config.token = {.data = exchange.headers["authorization"].substr(std::string_view("Bearer ").size())};
  Client client(config, exchange.headers["user-agent"]);
  k8s::Request request{.path = exchange.target,
                       .body = exchange.body,
                       .metadataOnly = exchange.headers["accept"].find("Partial") != std::string::npos};
  for (const k8s::Method method :
       {k8s::Method::Post, k8s::Method::Put, k8s::Method::Patch, k8s::Method::Delete}) {
    if (nameOf(method) == exchange.method) request.method = method;
  }
  const bool write =
      request.method != k8s::Method::Get && exchange.target.find("/events") == std::string::npos;
  if (refusing || tripped || (write && tripOnWrite && tripped.exchange(true))) {
    exchange.keepOpen = false;
  } else if (client.loop.random() * 100 < throttlePercent) {
    ++faults;
    exchange.reply({.status = 429, .body = "Too many requests", .retryAfter = std::chrono::seconds(1)});
  } else if (exchange.target.find("watch=true") != std::string::npos) {
    relayWatch(exchange, client, request);
  } else {
    const k8s::Response response = client.send(request);
    const bool lost = write && response.ok() && (tripOnWrite || repliesToLose-- > 0);
    faults += lost ? 1 : 0;
    exchange.keepOpen = !lost && response.status != 0;
    if (exchange.keepOpen) exchange.reply(response);
  }
}

void FaultProxy::relayWatch(Exchange& exchange, Client& client, const k8s::Request& request) {
  const int era = era_;
  bool open = exchange.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
  const k8s::Handle stream = client.http.stream(
      {.path = request.path, .metadataOnly = request.metadataOnly, .timeout = std::chrono::hours(1)},
      [&](std::string_view bytes) {
        if (!open || era != era_ || bytes.empty()) return;
        std::string chunk = fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
        const bool cut = cuttingStreams && client.loop.random() < 0.5;
        if (cut)
          chunk.resize(static_cast<std::size_t>(client.loop.random() * static_cast<double>(chunk.size())));
        faults += cut ? 1 : 0;
        open = exchange.write(chunk) && !cut;
      },
      [&](const k8s::Response& end) {
        if (era != era_) return;
        if (open && end.ok()) exchange.write("0\r\n\r\n");
        open = false;
      });
  while (open && !stopping_ && !refusing && !tripped) {
    bool woken = false;
    const k8s::Handle wake = client.loop.after(Duration(20), [&] { woken = true; });
    client.loop.runUntil([&] { return woken || !open; });
  }
  exchange.keepOpen = false;
}

}  // namespace rollscale::testing
