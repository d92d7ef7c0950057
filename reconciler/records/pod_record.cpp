#include "reconciler/records/pod_record.h"

#include "reconciler/names.h"

namespace rollscale {
namespace {

using autoscaling::Container;
using autoscaling::PodState;

PodState::Phase decodePhase(const std::string& phase) {
  if (phase == "Running") return PodState::Phase::Running;
  if (phase == "Failed") return PodState::Phase::Failed;
  return phase == "Pending" ? PodState::Phase::Pending : PodState::Phase::Other;
}

PodState::Ready decodeReadiness(const std::string& status) {
  if (status == "True" || status == "true") return PodState::Ready::True;
  return status == "False" || status == "false" ? PodState::Ready::False : PodState::Ready::Unknown;
}

}  // namespace

autoscaling::Pod PodRecord::model() const {
  const std::string* hash = k8s::findLabel(*labels, names::kHashLabel);
  return {.name = meta.name,
          .revision = hash ? std::string_view(*hash) : "",
          .state = state,
          .requests = &*requests};
}

autoscaling::Requests decodeRequests(const k8s::Field& spec) {
  autoscaling::Requests requests{.podLevel = decodeAmounts(spec["resources"]["requests"]),
                                 .overhead = decodeAmounts(spec["overhead"])};
  const auto add = [&](const k8s::Field& container, Container::Kind kind) {
    requests.containers.push_back({.name = container["name"].text(),
                                   .kind = kind,
                                   .amounts = decodeAmounts(container["resources"]["requests"])});
  };
  for (const k8s::Field& container : spec["initContainers"].items()) {
    add(container,
        container["restartPolicy"].text() == "Always" ? Container::Kind::Sidecar : Container::Kind::Init);
  }
  for (const k8s::Field& container : spec["containers"].items()) add(container, Container::Kind::Regular);
  return requests;
}

PodRecord decodePod(const k8s::Field& object) {
  const k8s::Field status = object["status"];
  const k8s::Field owner = k8s::controllerOf(object);
  PodRecord pod{.meta = k8s::decodeMeta(object),
                .labels = k8s::Interned(k8s::decodeLabels(object["metadata"]["labels"])),
                .requests = k8s::Interned(decodeRequests(object["spec"])),
                .owner = k8s::Interned(PodOwner{.kind = owner["kind"].text(), .name = owner["name"].text()}),
                .state = {.started = status["startTime"].time(),
                          .phase = decodePhase(status["phase"].text()),
                          .deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"])}};
  for (const k8s::Field& condition : status["conditions"].items()) {
    if (condition["type"].text() != "Ready") continue;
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
