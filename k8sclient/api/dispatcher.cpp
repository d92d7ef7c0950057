#include "k8sclient/api/dispatcher.h"

#include <vector>

#include "k8sclient/api/backoff.h"

namespace rollscale::k8s {
namespace {

constexpr JobLimits kUrgentLimits{.recent = 16, .perNamespace = 12, .total = 96};
constexpr JobLimits kOtherLimits{.recent = 6, .perNamespace = 12, .total = 48};
// This many urgent requests at once are a burst, in which the server has no time to spare.
constexpr std::size_t kBurst = 4;
// Even then background work trickles through, because the burst may be one namespace's alone.
constexpr Duration kTrickle{100};
// Cutting a request short costs its connection, and leaves a write's outcome unknown.
constexpr Duration kLeastFlightTime = std::chrono::seconds(2);
constexpr int kMaxAttempts = 10;

std::string namespaceOf(std::string_view path) {
  constexpr std::string_view kMarker = "/namespaces/";
  const std::size_t marker = path.find(kMarker);
  if (marker == std::string_view::npos) return {};
  path.remove_prefix(marker + kMarker.size());
  return std::string(path.substr(0, path.find_first_of("/?")));
}

}  // namespace

void Dispatcher::send(Request request, OnResponse done) {
  const std::string lane = request.lane;
  const std::string ns = request.tenant.empty() ? namespaceOf(request.path) : request.tenant;
  const Duration deadline = clock_.uptime() + request.timeout;
  const bool goesFirst = request.goesFirst;
  lanes_.try_emplace(lane, clock_, lane == kUrgentLane ? kUrgentLimits : kOtherLimits)
      .first->second.push(ns, {.request = std::move(request), .done = std::move(done), .deadline = deadline},
                          goesFirst);
  pump(lane);
}

Handle Dispatcher::stream(Request request, OnData data, OnResponse done) {
  return server_.stream(std::move(request), std::move(data), std::move(done));
}

std::size_t Dispatcher::waiting() const {
  std::size_t count = 0;
  for (const auto& [name, lane] : lanes_) count += lane.waiting();
  return count;
}

bool Dispatcher::isHeldBack(const std::string& lane) const {
  const auto urgent = lanes_.find(kUrgentLane);
  return lane == kBackgroundLane && urgent != lanes_.end() && urgent->second.hasRecent(kBurst) &&
         clock_.uptime() < backgroundStartedAt_ + kTrickle;
}

void Dispatcher::pump(const std::string& lane) {
  const auto found = lanes_.find(lane);
  if (found == lanes_.end()) return;
  while (auto next = isHeldBack(lane) ? std::nullopt : found->second.start()) {
    if (lane == kBackgroundLane) backgroundStartedAt_ = clock_.uptime();
    auto& [ticket, job] = *next;
    if (lane != kUrgentLane) job.deadline = clock_.uptime() + job.request.timeout;
    attempt(std::move(ticket), std::move(job));
  }
  if (found->second.waiting() > 0 && !recheck_) {
    recheck_ = clock_.after(kSlowJob / 4, [this] {
      std::vector<std::string> names;
      names.reserve(lanes_.size());
      for (const auto& [name, queue] : lanes_) names.push_back(name);
      const Handle running = std::move(recheck_);
      for (const std::string& name : names) pump(name);
    });
  }
  if (found->second.idle()) lanes_.erase(found);
  if (lane == kUrgentLane) pump(std::string(kBackgroundLane));
}

void Dispatcher::attempt(Ticket ticket, Job job) {
  Request request = job.request;
  const Duration left = job.deadline - clock_.uptime();
  const bool late = left <= Duration::zero();
  request.timeout = late ? left : std::max(left, std::min(request.timeout, kLeastFlightTime));
  server_.send(std::move(request),
               [this, late, ticket = std::move(ticket), job = std::move(job)](Response response) mutable {
                 response.unsent |= late;
                 finish(std::move(ticket), std::move(job), std::move(response));
               });
}

// A request keeps its place while it waits to be repeated, so an overloaded server gets fewer.
void Dispatcher::finish(Ticket ticket, Job job, Response response) {
  if (response.isTransient() && response.retryAfter && ++job.attempts < kMaxAttempts &&
      clock_.uptime() + *response.retryAfter < job.deadline) {
    retries_.after(*response.retryAfter + jittered(*response.retryAfter / 8, clock_),
                   [this, ticket = std::move(ticket), job = std::move(job)] { attempt(ticket, job); });
    return;
  }
  lanes_.at(job.request.lane).finish(ticket);
  job.done(std::move(response));
  pump(job.request.lane);
}

}  // namespace rollscale::k8s
