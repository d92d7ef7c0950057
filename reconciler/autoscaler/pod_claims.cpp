#include "reconciler/autoscaler/pod_claims.h"

namespace rollscale {

bool PodClaims::claim(const std::string& claimant, const Target& target,
                      const std::vector<const PodRecord*>& pods) {
  release(claimant);
  const std::string workload = target.name.kind + "/" + target.name.name;
  bool shared = false;
  for (const PodRecord* pod : pods) {
    auto& claimants = workloadsByGroup_[{target.name.ns, &*pod->labels}];
    if (!claimants.emplace(claimant, workload).second) continue;
    byClaimant_[claimant].push_back({.ns = target.name.ns, .labels = pod->labels});
    shared |= std::ranges::any_of(claimants, [&](const auto& other) { return other.second != workload; });
  }
  return shared;
}

void PodClaims::release(const std::string& claimant) {
  const auto released = byClaimant_.extract(claimant);
  if (!released) return;
  for (const Claim& claim : released.mapped()) {
    const auto group = workloadsByGroup_.find({claim.ns, &*claim.labels});
    group->second.erase(claimant);
    if (group->second.empty()) workloadsByGroup_.erase(group);
  }
}

}  // namespace rollscale
