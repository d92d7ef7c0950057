#include "strategies/autoscaling/requests.h"

#include <algorithm>

#include <fmt/core.h>

#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::autoscaling {
namespace {

std::optional<Milli> amountOf(const std::vector<Amount>& amounts, std::string_view resource) {
  const auto found = std::ranges::find(amounts, resource, &Amount::resource);
  return found == amounts.end() ? std::nullopt : std::optional(found->value);
}

bool isCounted(const Container& container, const Metric& metric, const Policy& policy) {
  if (container.kind == Container::Kind::Init) return false;
  if (metric.source == Source::ContainerResource) return container.name == metric.container;
  return std::ranges::find(policy.excludedContainers, container.name) == policy.excludedContainers.end();
}

// What the scheduler reserves: the pod-level figure, else the most that is needed at any stage of start-up.
std::optional<Milli> reserved(const Requests& requests, std::string_view resource) {
  std::optional<Sum> total;
  Sum startUpPeak = 0;
  for (const Container& container : requests.containers) {
    const std::optional<Milli> amount = amountOf(container.amounts, resource);
    if (!amount) continue;
    const Sum running = total.value_or(0);
    startUpPeak = std::max(startUpPeak, running + *amount);
    total = container.kind == Container::Kind::Init ? running : running + *amount;
  }
  if (total) total = startUpPeak;
  if (const auto podLevel = amountOf(requests.podLevel, resource)) total = *podLevel;
  if (const auto overhead = amountOf(requests.overhead, resource)) total = total.value_or(0) + *overhead;
  return total ? std::optional(saturate(*total)) : std::nullopt;
}

PodRequest flavorOf(const Pod& pod, const Requests& requests, const Metric& metric, const Flavors& flavors) {
  const Sum cpu = Sum{reserved(requests, "cpu").value_or(0)} + flavors.overhead.cpu;
  const Sum memory = Sum{reserved(requests, "memory").value_or(0)} + flavors.overhead.memory;
  const PodSize* smallest = nullptr;
  for (const PodSize& size : flavors.sizes) {
    if (size.cpu >= cpu && size.memory >= memory && (!smallest || size < *smallest)) smallest = &size;
  }
  if (!smallest) return {.failure = fmt::format("no flavor holds pod {} and the system overhead", pod.name)};
  return {.amount = metric.name == "cpu" ? smallest->cpu : smallest->memory};
}

}  // namespace

PodRequest requestOf(const Pod& pod, const Metric& metric, const Policy& policy) {
  const Requests& requests =
      pod.granted && policy.calculation == Calculation::RolloutAware ? *pod.granted : *pod.requests;
  const bool wholePod = metric.source == Source::Resource;
  if (wholePod && policy.flavors && (metric.name == "cpu" || metric.name == "memory")) {
    return flavorOf(pod, requests, metric, *policy.flavors);
  }
  if (wholePod && !requests.podLevel.empty()) {
    if (const auto amount = reserved(requests, metric.name)) return {.amount = *amount};
    return {.failure = fmt::format("pod {} has no {} request", pod.name, metric.name)};
  }
  Sum total = 0;
  for (const Container& container : requests.containers) {
    if (!isCounted(container, metric, policy)) continue;
    const std::optional<Milli> amount = amountOf(container.amounts, metric.name);
    if (!amount) {
      return {.failure = fmt::format("container {} of pod {} has no {} request", container.name, pod.name,
                                     metric.name),
              .lackingContainer = container.name};
    }
    total += *amount;
  }
  return {.amount = saturate(total)};
}

std::optional<Milli> usageOf(std::span<const Container> containers, const Metric& metric,
                             const Policy& policy) {
  std::optional<Milli> total;
  for (const Container& container : containers) {
    if (!isCounted(container, metric, policy)) continue;
    const std::optional<Milli> amount = amountOf(container.amounts, metric.name);
    if (!amount) return std::nullopt;
    total = saturate(Sum{total.value_or(0)} + *amount);
  }
  return total;
}

}  // namespace rollscale::autoscaling
