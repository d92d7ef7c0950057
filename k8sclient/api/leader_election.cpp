#include "k8sclient/api/leader_election.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/api/resource.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/parsed_json.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::k8s {
namespace {

constexpr Duration kLeaseLength = std::chrono::seconds(15);
constexpr Duration kRenewDeadline = std::chrono::seconds(10);
constexpr Duration kRenewPeriod = std::chrono::seconds(3);
// Short, so that a hand-over takes under two seconds.
constexpr Duration kStandbyPeriod = std::chrono::seconds(1);

}  // namespace

LeaderElection::LeaderElection(Api& api, Clock& clock, Key lease, std::string identity,
                               std::function<void()> onElected)
    : api_(api),
      clock_(clock),
      lease_(std::move(lease)),
      identity_(std::move(identity)),
      onElected_(std::move(onElected)) {
  attempt();
}

void LeaderElection::attempt() {
  busy_ = true;
  if (leading() && lastFailure_ < 0) {
    claim();
  } else {
    send(Method::Get, {}, [this](const Response& response) { onRead(response); });
  }
}

void LeaderElection::onRead(const Response& response) {
  // The holder of a deleted Lease goes on leading, so the deletion counts as its last renewal.
  if (response.notFound() && !std::exchange(record_.version, {}).empty()) changedAt_ = clock_.uptime();
  const bool known = response.notFound() || learn(response);
  // Clocks differ between machines, so expiry counts from when we last saw the record change.
  const bool free =
      record_.holder.empty() || record_.holder == identity_ || clock_.uptime() >= changedAt_ + record_.length;
  if (known && free && !onResigned_) {
    claim();
    return;
  }
  if (known) leadsUntil_ = Duration::min();
  wait();
}

void LeaderElection::claim() {
  Record next = record_;
  if (next.holder != identity_) {
    next.holder = identity_;
    next.acquired = formatMicroTime(clock_.now());
    next.transitions += next.version.empty() ? 0 : 1;
  }
  next.length = kLeaseLength;
  send(next.version.empty() ? Method::Post : Method::Put, encode(next),
       [this, sentAt = clock_.uptime()](const Response& response) {
         if (learn(response) && !onResigned_) {
           const bool elected = !leading();
           leadsUntil_ = sentAt + kRenewDeadline;
           if (elected && leading()) {
             logInfo("leading, by Lease {}", lease_.text());
             onElected_();
           }
         }
         wait();
       });
}

bool LeaderElection::learn(const Response& response) {
  try {
    if (!response.ok()) throw InputError(response.problem());
    const ParsedJson lease(response.body);
    const Field spec = lease["spec"];
    const std::string version = lease["metadata"]["resourceVersion"].text();
    if (version != record_.version) changedAt_ = clock_.uptime();
    record_ = {.version = version,
               .holder = spec["holderIdentity"].text(),
               .acquired = spec["acquireTime"].text(),
               .length = std::chrono::seconds(spec["leaseDurationSeconds"].integer().value_or(0)),
               .transitions = spec["leaseTransitions"].integer().value_or(0)};
    lastFailure_ = -1;
    return true;
  } catch (const InputError& error) {
    if (std::exchange(lastFailure_, response.status) != response.status && !response.conflict()) {
      logWarning("Lease {}: {}", lease_.text(), error.what());
    }
    return false;
  }
}

void LeaderElection::wait() {
  busy_ = false;
  if (onResigned_) {
    resign(std::move(onResigned_));
    return;
  }
  timer_ = clock_.after(leading() && lastFailure_ < 0 ? kRenewPeriod : kStandbyPeriod, [this] { attempt(); });
}

void LeaderElection::resign(std::function<void()> done) {
  leadsUntil_ = Duration::min();
  timer_.reset();
  if (busy_) {
    onResigned_ = std::move(done);
  } else if (record_.holder == identity_) {
    Record released = record_;
    released.holder.clear();
    released.length = std::chrono::seconds(1);
    send(Method::Put, encode(released), [done = std::move(done)](const Response&) { done(); });
  } else {
    done();
  }
}

void LeaderElection::send(Method method, std::string body, OnResponse done) {
  const Resource leases{.apiVersion = "coordination.k8s.io/v1", .plural = "leases"};
  api_.send({.method = method,
             .path = method == Method::Post ? leases.collection(lease_.ns) : leases.object(lease_),
             .body = std::move(body),
             .lane = "lease",
             .timeout = kRenewPeriod},
            std::move(done));
}

std::string LeaderElection::encode(const Record& record) const {
  return boost::json::serialize(boost::json::value{
      {"apiVersion", "coordination.k8s.io/v1"},
      {"kind", "Lease"},
      {"metadata", {{"name", lease_.name}, {"resourceVersion", record.version}}},
      {"spec",
       {{"holderIdentity", record.holder},
        {"leaseDurationSeconds", std::chrono::floor<std::chrono::seconds>(record.length).count()},
        {"acquireTime", record.acquired},
        {"renewTime", formatMicroTime(clock_.now())},
        {"leaseTransitions", record.transitions}}},
  });
}

}  // namespace rollscale::k8s
