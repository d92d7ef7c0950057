#include "simulator/scenario/usage_samples.h"

#include <algorithm>

#include "k8sclient/api/timer_group.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::sim {
namespace {

class DirectUsageApi final : public UsageApi {
 public:
  DirectUsageApi(const UsageSamples& samples, Cluster& asker, Duration latency)
      : samples_(samples), asker_(asker), latency_(latency), timers_(asker.clock) {}

  void list(const PodQuery& pods, OnAnswer done) override {
    timers_.after(latency_, [this, selector = pods.selector, done = std::move(done)]() mutable {
      timers_.after(latency_, [this, answer = answerTo(selector), done = std::move(done)] {
        // Those that have gone since the scrape are left out.
        std::erase_if(answer->pods,
                      [&](const PodSample& each) { return !asker_.pods.store.find(each.ns, each.name); });
        done(answer);
      });
    });
  }

  // The pacer has one probe under way at a time.
  void stampOf(const k8s::Key& pod, OnStamp done) override {
    probed_ = pod.name;
    onStamp_ = std::move(done);
    probe_ = asker_.clock.after(latency_, [this] {
      const bool isSampled = std::ranges::binary_search(samples_.pods, probed_, {}, &UsageSamples::Pod::name);
      stamp_ = isSampled ? std::optional(samples_.at) : std::nullopt;
      probe_ = asker_.clock.after(latency_, [this] { std::exchange(onStamp_, {})(stamp_); });
    });
  }

 private:
  // The last answer is written over once nobody holds it, which spares three allocations a pod.
  std::shared_ptr<MetricAnswer> answerTo(const k8s::Selector& selector) {
    if (answer_.use_count() != 1) answer_ = std::make_shared<MetricAnswer>();
    std::vector<PodSample>& answered = answer_->pods;
    std::size_t count = 0;
    const k8s::Labels* matched = nullptr;
    for (const UsageSamples::Pod& pod : samples_.pods) {
      if (&*pod.labels != matched && !selector.matches(*pod.labels)) continue;
      matched = &*pod.labels;
      if (count == answered.size())
        answered.push_back({.ns = samples_.ns, .containers = {{.amounts = {{"cpu"}, {"memory"}}}}});
      PodSample& sample = answered[count++];
      sample.name = pod.name;
      sample.sample = {.at = samples_.at, .window = samples_.window};
      autoscaling::Container& container = sample.containers[0];
      container.name = *pod.container;
      container.amounts[0].value = pod.cpuMilli;
      container.amounts[1].value = pod.memoryBytes * 1000;
    }
    answered.resize(count);
    answer_->failure = count == 0 ? kNoSamples : "";
    return answer_;
  }

  const UsageSamples& samples_;
  Cluster& asker_;
  Duration latency_;
  std::shared_ptr<MetricAnswer> answer_;
  std::string probed_;
  std::optional<Time> stamp_;
  OnStamp onStamp_;
  k8s::Handle probe_;
  k8s::TimerGroup timers_;
};

}  // namespace

void publish(const UsageSamples& samples, MetricsServer& server) {
  const std::string timestamp = k8s::formatTime(samples.at);
  server.pods.clear();
  for (const UsageSamples::Pod& pod : samples.pods) {
    const k8s::Key key{.ns = samples.ns, .name = pod.name};
    server.pods[key] = {.podLabels = *pod.labels,
                        .json = podMetricsJson(key, {}, *pod.container, pod.cpuMilli, pod.memoryBytes,
                                               timestamp, samples.window)};
  }
}

std::unique_ptr<UsageApi> directlyFrom(const UsageSamples& samples, Cluster& asker, Duration latency) {
  return std::make_unique<DirectUsageApi>(samples, asker, latency);
}

}  // namespace rollscale::sim
