#include "reconciler/autoscaler/pacer.h"

namespace rollscale {
namespace {

// A little over the sync period, as in the HPA, so that what is one window old has expired.
constexpr Duration kTickPeriod = autoscaling::kSyncPeriod + Duration(20);
// The next scrape is expected within this much of one period after the last.
constexpr Duration kScrapeSlack{1500};
constexpr Duration kEagerProbe{250};
constexpr Duration kPatientProbe{1000};
// A pod whose sample has stood still this many times tells us nothing about the others.
constexpr int kMaxUnchanged = 90;

}  // namespace

Pacer::Pacer(Cluster& cluster, const ResourceMetrics& metrics, bool followsScrapes,
             std::function<void()> tick)
    : cluster_(cluster), metrics_(metrics), tick_(std::move(tick)) {
  tickAfter(kTickPeriod);
  if (followsScrapes) probeAfter(kPatientProbe);
}

void Pacer::tickAfter(Duration delay) {
  tickTimer_ = cluster_.clock.after(delay, [this] {
    tickAfter(kTickPeriod);
    tick_();
  });
}

void Pacer::probeAfter(Duration delay) {
  probeTimer_ = cluster_.clock.after(delay, [this] { probe(); });
}

void Pacer::probe() {
  if (!pod_ || unchanged_ >= kMaxUnchanged) {
    pod_ = metrics_.sampledPod();
    sampledAt_.reset();
    unchanged_ = 0;
  }
  if (!pod_ || cluster_.autoscalers.store.all().empty()) {
    probeAfter(kPatientProbe);
    return;
  }
  metrics_.api().stampOf(*pod_, [this](std::optional<Time> at) { onSample(at); });
}

void Pacer::onSample(std::optional<Time> at) {
  if (!at) {
    pod_.reset();
    probeAfter(kTickPeriod);
    return;
  }
  const std::optional<Time> before = std::exchange(sampledAt_, at);
  if (!before || at == before) {
    ++unchanged_;
    probeAfter(cluster_.clock.uptime() < eagerUntil_ ? kEagerProbe : kPatientProbe);
    return;
  }
  unchanged_ = 0;
  eagerUntil_ = cluster_.clock.uptime() + autoscaling::kSyncPeriod + kScrapeSlack;
  probeAfter(autoscaling::kSyncPeriod - kScrapeSlack);
  tickAfter(autoscaling::kSyncPeriod + (2 * kScrapeSlack));
  tick_();
}

}  // namespace rollscale
