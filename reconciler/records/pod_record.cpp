#include "reconciler/records/pod_record.h"

#include <algorithm>

namespace rollscale {
namespace {

using autoscaling::Container;
using autoscaling::PodState;

PodState::Phase decodePhase(const std::string& phase) {
  if (phase == "Running") return PodState::Phase::Running;
  if (phase == "Succeeded") return PodState::Phase::Succeeded;
  if (phase == "Failed") return PodState::Phase::Failed;
  return phase == "Pending" ? PodState::Phase::Pending : PodState::Phase::Other;
}

PodState::Ready decodeReadiness(const std::string& status) {
  if (status == "True" || status == "true") return PodState::Ready::True;
  return status == "False" || status == "false" ? PodState::Ready::False : PodState::Ready::Unknown;
}

// The API server fills in a pod's missing requests from its limits, but not a template's.
std::vector<autoscaling::Amount> requestsIn(const k8s::Field& resources) {
  std::vector<autoscaling::Amount> amounts = decodeAmounts(resources["requests"]);
  for (const auto& [resource, limit] : resources["limits"].members()) {
    if (std::ranges::find(amounts, resource, &autoscaling::Amount::resource) != amounts.end()) continue;
    if (const std::optional<k8s::Quantity> quantity = limit.quantity())
      amounts.push_back({.resource = std::string(resource), .value = quantity->milli()});
  }
  return amounts;
}

// The kubelet reports what each container really has, which a resize in place may not have reached.
k8s::Interned<autoscaling::Requests> decodeGranted(const k8s::Field& status,
                                                   const autoscaling::Requests& asked) {
  std::optional<autoscaling::Requests> granted;
  for (const std::string_view section : {"initContainerStatuses", "containerStatuses"}) {
    for (const k8s::Field& state : status[section].items()) {
      const k8s::Field requests = state["resources"]["requests"];
      if (!requests) continue;
      const auto container = std::ranges::find(asked.containers, state["name"].text(), &Container::name);
      std::vector<autoscaling::Amount> amounts = decodeAmounts(requests);
      if (container == asked.containers.end() || container->amounts == amounts) continue;
      if (!granted) granted = asked;
      granted->containers[static_cast<std::size_t>(container - asked.containers.begin())].amounts =
          std::move(amounts);
    }
  }
  return granted ? k8s::Interned(std::move(*granted)) : k8s::Interned<autoscaling::Requests>();
}

}  // namespace

autoscaling::Pod PodRecord::model(std::string_view revisionLabel) const {
  const std::string* hash = k8s::findLabel(*labels, revisionLabel);
  return {.name = meta.name,
          .revision = hash ? std::string_view(*hash) : "",
          .state = state,
          .requests = &*requests,
          .granted = granted->containers.empty() ? nullptr : &*granted};
}

autoscaling::Requests decodeRequests(const k8s::Field& spec) {
  autoscaling::Requests requests{.podLevel = decodeAmounts(spec["resources"]["requests"]),
                                 .overhead = decodeAmounts(spec["overhead"])};
  const auto add = [&](const k8s::Field& container, Container::Kind kind) {
    requests.containers.push_back(
        {.name = container["name"].text(), .kind = kind, .amounts = requestsIn(container["resources"])});
  };
  for (const k8s::Field& container : spec["initContainers"].items()) {
    add(container,
        container["restartPolicy"].text() == "Always" ? Container::Kind::Sidecar : Container::Kind::Init);
  }
  for (const k8s::Field& container : spec["containers"].items()) add(container, Container::Kind::Regular);
  return requests;
}

k8s::Interned<Owner> decodeOwner(const k8s::Field& object) {
  const k8s::Field owner = k8s::controllerOf(object);
  return k8s::Interned(Owner{.kind = owner["kind"].text(), .name = owner["name"].text()});
}

PodRecord decodePod(const k8s::Field& object) {
  const k8s::Field status = object["status"];
  PodRecord pod{.meta = k8s::decodeMeta(object),
                .labels = k8s::Interned(k8s::decodeLabels(object["metadata"]["labels"])),
                .requests = k8s::Interned(decodeRequests(object["spec"])),
                .owner = decodeOwner(object),
                .state = {.started = status["startTime"].time(),
                          .phase = decodePhase(status["phase"].text()),
                          .deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"]),
                          .scheduled = object["spec"]["nodeName"] || status["startTime"]}};
  pod.granted = decodeGranted(status, *pod.requests);
  for (const k8s::Field& condition : status["conditions"].items()) {
    const std::string type = condition["type"].text();
    if (type == "PodScheduled")
      pod.state.scheduled = decodeReadiness(condition["status"].text()) == PodState::Ready::True;
    if (type != "Ready") continue;
    pod.state.ready = decodeReadiness(condition["status"].text());
    pod.state.readyChanged = condition["lastTransitionTime"].time().value_or(Time{});
  }
  return pod;
}

std::vector<autoscaling::Amount> decodeAmounts(const k8s::Field& resources) {
  const auto members = resources.members();
  std::vector<autoscaling::Amount> amounts;
  amounts.reserve(members.size());
  for (const auto& [resource, field] : members) {
    const std::optional<k8s::Quantity> quantity = field.quantity();
    amounts.push_back({.resource = std::string(resource), .value = quantity ? quantity->milli() : 0});
  }
  return amounts;
}

}  // namespace rollscale
