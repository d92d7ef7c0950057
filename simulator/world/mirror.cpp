#include "simulator/world/mirror.h"

namespace rollscale::sim {
namespace {

template <typename Record>
void reflect(const Change& change, Record (*decode)(const k8s::Field&), k8s::Store<Record>& store) {
  if (change.after) {
    store.put(std::make_shared<const Record>(decode(change.after->fields())));
  } else {
    store.erase(change.before->key.ns, change.before->key.name);
  }
}

}  // namespace

Mirror::Mirror(ApiServer& server, k8s::Clock& clock)
    : link_(server, clock, "mirror"), cluster_(link_, clock, {}) {
  changes_ = server.store.observe([this](const Change& change) {
    const std::string& plural = change.object().plural;
    if (plural == "rollouts") reflect(change, decodeRollout, cluster_.rollouts.store);
    if (plural == "replicasets") reflect(change, decodeReplicaSet, cluster_.replicaSets.store);
    if (plural == "services") reflect(change, decodeService, cluster_.services.store);
  });
}

std::optional<RolloutView> Mirror::view(const k8s::Key& rollout) {
  const auto record = cluster_.rollouts.store.find(rollout);
  if (!record) return std::nullopt;
  return viewRollout(cluster_, record, replicaSetsOf(cluster_, *record));
}

}  // namespace rollscale::sim
