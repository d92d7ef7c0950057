#include "simulator/world/simulated_cluster.h"

namespace rollscale::sim {
namespace {

constexpr std::string_view kRevisionName = "rollscale.dev/simulated-revision";

}  // namespace

void SimulatedCluster::patch(const std::string& plural, const k8s::Key& key, const boost::json::value& patch,
                             const std::string& manager) {
  if (const StoredPointer object = server.store.find(plural, key))
    server.store.patch(object, patch, {.manager = manager});
}

void SimulatedCluster::deploy(const k8s::Key& workload, const std::string& revision,
                              const std::string& plural) {
  const std::optional<RolloutView> view = plural == "rollouts" ? mirror.view(workload) : std::nullopt;
  const std::optional<WorkloadRef> reference = view ? view->record->workloadRef : std::nullopt;
  boost::json::object change;
  boost::json::object& holder =
      reference && reference->kind == "PodTemplate" ? change : change["spec"].emplace_object();
  holder["template"]
      .emplace_object()["metadata"]
      .emplace_object()["annotations"]
      .emplace_object()[kRevisionName] = revision;
  patch(reference ? templateResource(reference->kind).plural : plural,
        {.ns = workload.ns, .name = reference ? reference->name : workload.name}, change);
}

void SimulatedCluster::command(const k8s::Key& rollout, RolloutCommand command) {
  const std::optional<RolloutView> view = mirror.view(rollout);
  if (!view) return;
  for (const k8s::Request& request : requestsFor(command, *view->record)) server.handle(request, "kubectl");
}

void SimulatedCluster::createService(const k8s::Key& service) {
  if (service.name.empty() || server.store.find("services", service)) return;
  server.store.create("services", {{"metadata", {{"namespace", service.ns}, {"name", service.name}}}},
                      {.manager = "kubectl"});
}

std::string revisionNameOf(const Stored& owner) {
  return owner.fields()["spec"]["template"]["metadata"]["annotations"][kRevisionName].text();
}

}  // namespace rollscale::sim
