#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// A job that has run this long is waiting for something slow, and no longer holds up other namespaces.
inline constexpr Duration kSlowJob{250};

struct JobLimits {
  std::size_t recent = 0;        // running, and not yet slow
  std::size_t perNamespace = 0;  // running, slow or not
  std::size_t total = 0;         // the same, of all namespaces
};

// A running job's place, to be given back.
struct Ticket {
  std::string ns;
  Duration started{};
};

// Jobs that wait for their turn. Namespaces take turns, and each one's jobs start in order, those that go
// first before the rest. Room also appears as jobs turn slow, so ask again from time to time while any are
// waiting.
template <typename Job>
class FairQueue {
 public:
  FairQueue(Clock& clock, JobLimits limits) : clock_(clock), limits_(limits) {}

  void push(const std::string& ns, Job job, bool goesFirst = false) {
    const auto tenant = tenants_.try_emplace(ns).first;
    std::list<Job>& waiting = tenant->second.waiting;
    waiting.insert(goesFirst ? std::next(waiting.begin(), tenant->second.ahead++) : waiting.end(),
                   std::move(job));
    ++waiting_;
    offerTurn(tenant);
  }

  // The next job, if there is room for it.
  std::optional<std::pair<Ticket, Job>> start() {
    if (turns_.empty() || starts_.size() >= limits_.total || hasRecent(limits_.recent)) return std::nullopt;
    const auto tenant = turns_.front();
    turns_.pop_front();
    auto& [waiting, ahead, running, hasTurn] = tenant->second;
    ahead = std::max<std::ptrdiff_t>(ahead - 1, 0);
    std::pair started(Ticket{.ns = tenant->first, .started = clock_.uptime()}, std::move(waiting.front()));
    waiting.pop_front();
    --waiting_;
    ++running;
    starts_.insert(started.first.started);
    hasTurn = false;
    offerTurn(tenant);
    return started;
  }

  void finish(const Ticket& ticket) {
    starts_.erase(starts_.find(ticket.started));
    const auto tenant = tenants_.find(ticket.ns);
    --tenant->second.running;
    offerTurn(tenant);
    if (tenant->second.running == 0 && tenant->second.waiting.empty()) tenants_.erase(tenant);
  }

  // Whether at least this many are running and not yet slow.
  [[nodiscard]] bool hasRecent(std::size_t jobs) const {
    return starts_.size() >= jobs &&
           *std::prev(starts_.end(), static_cast<std::ptrdiff_t>(jobs)) > clock_.uptime() - kSlowJob;
  }
  [[nodiscard]] std::size_t waiting() const { return waiting_; }
  [[nodiscard]] bool idle() const { return tenants_.empty(); }

 private:
  struct Tenant {
    std::list<Job> waiting;
    std::ptrdiff_t ahead = 0;  // how many of those go first
    std::size_t running = 0;
    bool hasTurn = false;
  };
  using Tenants = std::map<std::string, Tenant>;

  void offerTurn(typename Tenants::iterator tenant) {
    auto& [waiting, ahead, running, hasTurn] = tenant->second;
    if (hasTurn || waiting.empty() || running >= limits_.perNamespace) return;
    hasTurn = true;
    turns_.push_back(tenant);
  }

  Clock& clock_;
  JobLimits limits_;
  Tenants tenants_;
  std::list<typename Tenants::iterator> turns_;
  std::multiset<Duration> starts_;
  std::size_t waiting_ = 0;
};

}  // namespace rollscale::k8s
