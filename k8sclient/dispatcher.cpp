#include "k8sclient/dispatcher.h"

#include "k8sclient/backoff.h"

namespace rollscale::k8s {
namespace {

constexpr std::size_t kUrgentInFlight = 16;
constexpr std::size_t kOtherInFlight = 6;
// This many urgent requests at once are a burst, in which the server has no time to spare.
constexpr std::size_t kBurstInFlight = 4;
// Cutting a request short costs its connection, and leaves a write's outcome unknown.
constexpr Duration kLeastFlightTime = std::chrono::seconds(2);
constexpr int kMaxAttempts = 10;

}  // namespace

void Dispatcher::send(Request request, OnResponse done) {
  const std::string lane = request.lane;
  const Duration deadline = clock_.uptime() + request.timeout;
  lanes_[lane].waiting.push_back(
      {.request = std::move(request), .done = std::move(done), .deadline = deadline});
  pump(lane);
}

Handle Dispatcher::stream(Request request, OnData data, OnResponse done) {
  return server_.stream(std::move(request), std::move(data), std::move(done));
}

std::size_t Dispatcher::waiting() const {
  std::size_t count = 0;
  for (const auto& [name, lane] : lanes_) count += lane.waiting.size();
  return count;
}

bool Dispatcher::mayStart(const std::string& name, const Lane& lane) const {
  if (lane.waiting.empty() || lane.pause) return false;
  if (name == kUrgentLane) return lane.inFlight < kUrgentInFlight;
  const auto urgent = lanes_.find(kUrgentLane);
  const bool busy = urgent != lanes_.end() &&
                    (!urgent->second.waiting.empty() || urgent->second.inFlight >= kBurstInFlight);
  return (name != kBackgroundLane || !busy) && lane.inFlight < kOtherInFlight;
}

void Dispatcher::pump(const std::string& name) {
  const auto found = lanes_.find(name);
  if (found == lanes_.end()) return;
  Lane& lane = found->second;
  while (mayStart(name, lane)) {
    ++lane.inFlight;
    start(std::move(lane.waiting.front()));
    lane.waiting.pop_front();
  }
  if (lane.waiting.empty() && lane.inFlight == 0 && !lane.pause) lanes_.erase(found);
  if (name == kUrgentLane) pump(std::string(kBackgroundLane));
}

void Dispatcher::start(Job job) {
  Request request = job.request;
  // Nobody waits for background work, so it is never too late for it.
  if (request.lane == kBackgroundLane) job.deadline = clock_.uptime() + request.timeout;
  const Duration left = job.deadline - clock_.uptime();
  const bool late = left <= Duration::zero();
  request.timeout = late ? left : std::max(left, std::min(request.timeout, kLeastFlightTime));
  server_.send(std::move(request), [this, late, job = std::move(job)](Response response) mutable {
    response.unsent = late;
    finish(std::move(job), std::move(response));
  });
}

void Dispatcher::finish(Job job, Response response) {
  const std::string name = job.request.lane;
  Lane& lane = lanes_[name];
  --lane.inFlight;
  const bool overloaded = response.status == 429 || response.status >= 500;
  if (overloaded && response.retryAfter && ++job.attempts < kMaxAttempts &&
      clock_.uptime() + *response.retryAfter < job.deadline) {
    lane.waiting.push_front(std::move(job));
    if (lane.pause) return;
    lane.pause =
        clock_.after(*response.retryAfter + jittered(*response.retryAfter / 8, clock_), [this, name] {
          lanes_[name].pause.reset();
          pump(name);
        });
    return;
  }
  job.done(std::move(response));
  pump(name);
}

}  // namespace rollscale::k8s
