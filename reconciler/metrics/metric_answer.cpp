#include "reconciler/metrics/metric_answer.h"

#include <algorithm>

#include "k8sclient/objects/parsed_json.h"
#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/requests.h"

namespace rollscale {
namespace {

using autoscaling::Source;

std::pair<std::string_view, std::string_view> nameOfSample(const PodSample& sample) {
  return {sample.ns, sample.name};
}

void addPod(const k8s::Field& item, Source source, MetricAnswer& answer,
            const k8s::Store<PodRecord>& knownPods) {
  try {
    PodSample sample = decodePodSample(item, source);
    if (knownPods.find(sample.ns, sample.name)) {
      answer.pods.push_back(std::move(sample));
    } else {
      answer.strays.push_back(
          {.sample = std::move(sample), .labels = k8s::decodeLabels(item["metadata"]["labels"])});
    }
  } catch (const k8s::FieldError&) {
    return;  // that pod has no sample, and the others in the batch are not its business
  }
}

void addToTotal(const autoscaling::Sample& part, bool first, autoscaling::Sample& total) {
  total.value = autoscaling::saturate(autoscaling::Sum{total.value} + part.value);
  total.at = first ? part.at : std::min(total.at, part.at);
}

}  // namespace

PodSample decodePodSample(const k8s::Field& item, Source source) {
  const bool resource = source == Source::Resource || source == Source::ContainerResource;
  const k8s::Field subject = item[resource ? "metadata" : "describedObject"];
  const k8s::Field window = item[item["windowSeconds"] ? "windowSeconds" : "window"];
  PodSample decoded{.ns = subject["namespace"].text(),
                    .name = subject["name"].text(),
                    .sample = {.at = item["timestamp"].time().value_or(Time{}),
                               .window = window.duration().value_or(Duration{})}};
  if (!resource) {
    const std::optional<k8s::Quantity> value = item["value"].required().quantity();
    decoded.sample.value = value ? value->milli() : 0;
    return decoded;
  }
  for (const k8s::Field& container : item["containers"].items()) {
    decoded.containers.push_back(
        {.name = container["name"].text(), .amounts = decodeAmounts(container["usage"])});
    for (const autoscaling::Amount& amount : decoded.containers.back().amounts) {
      if (amount.value < 0) container["usage"].fail("may not be negative");
    }
  }
  return decoded;
}

MetricAnswer decodeAnswer(const k8s::Response& response, Source source,
                          const k8s::Store<PodRecord>& knownPods) {
  if (!response.ok()) return {.failure = response.problem(), .queryRefused = response.status == 400};
  try {
    MetricAnswer answer;
    std::size_t items = 0;
    k8s::parseList(response.body, [&](const k8s::Field& item) {
      ++items;
      if (source == Source::Object || source == Source::External) {
        addToTotal(decodePodSample(item, source).sample, items == 1, answer.total);
      } else {
        addPod(item, source, answer, knownPods);
      }
    });
    if (items == 0) return {.failure = std::string(kNoSamples)};
    if (source == Source::Object && items > 1)
      return {.failure = "the metrics API gave several values for one object"};
    if (!std::ranges::is_sorted(answer.pods, {}, nameOfSample))
      std::ranges::sort(answer.pods, {}, nameOfSample);
    return answer;
  } catch (const k8s::InputError& error) {
    return {.failure = std::string("the metrics API's reply cannot be read: ") + error.what()};
  }
}

autoscaling::Reading readAnswer(const MetricAnswer& answer, const autoscaling::Metric& metric,
                                const autoscaling::SourceTraits& source, const autoscaling::Policy& policy,
                                const std::string& ns, const k8s::Selector& selector,
                                const std::vector<autoscaling::Pod>& pods) {
  autoscaling::Reading reading{.failure = metric.defect.empty() ? answer.failure : metric.defect,
                               .source = source,
                               .total = answer.total};
  if (!reading.failure.empty() || source.scope == autoscaling::Scope::Workload) return reading;
  const auto sampleOf = [&](const PodSample& pod) -> std::optional<autoscaling::Sample> {
    const auto value = metric.isResource() ? usageOf(pod.containers, metric, policy) : pod.sample.value;
    if (!value) return std::nullopt;
    return autoscaling::Sample{.value = *value, .at = pod.sample.at, .window = pod.sample.window};
  };
  reading.perPod.reserve(pods.size());
  for (const autoscaling::Pod& pod : pods) {
    const std::pair<std::string_view, std::string_view> name(ns, pod.name);
    const auto found = std::ranges::lower_bound(answer.pods, name, {}, nameOfSample);
    reading.perPod.push_back(found != answer.pods.end() && nameOfSample(*found) == name ? sampleOf(*found)
                                                                                        : std::nullopt);
  }
  for (const MetricAnswer::Stray& stray : answer.strays) {
    // In a batch it may be someone else's.
    if (metric.isResource() ? stray.sample.ns != ns || !selector.matches(stray.labels)
                            : answer.askedWith != selector)
      continue;
    if (const auto sample = sampleOf(stray.sample)) reading.strays.push_back(*sample);
  }
  return reading;
}

}  // namespace rollscale
