#include "k8sclient/transport/resolver.h"

namespace rollscale::k8s {
namespace {

constexpr Duration kPatience{100};
constexpr Duration kFreshFor = std::chrono::seconds(5);

}  // namespace

std::optional<Addresses> Resolver::addressesFor(Duration began) {
  if (isReady(lookup_)) {
    Addresses answer = lookup_.get();
    if (!answer.found.empty() || last_.found.empty()) last_ = std::move(answer);
    lastStartedAt_ = startedAt_;
  }
  if (lastStartedAt_ > began - kFreshFor) return last_;
  if (!lookup_.valid()) {
    startedAt_ = clock_.uptime();
    lookup_ = inBackground(lookUp_);
  }
  const bool slow = clock_.uptime() >= startedAt_ + kPatience;
  return slow && !last_.found.empty() ? std::optional(last_) : std::nullopt;
}

}  // namespace rollscale::k8s
