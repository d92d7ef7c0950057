#pragma once

#include <map>
#include <string>
#include <vector>

#include "reconciler/autoscaler/target.h"

namespace rollscale {

// Finds autoscalers of different workloads that select the same pods. As in Kubernetes, one counts only once
// it has had a pass of its own.
class PodClaims {
 public:
  // Replaces the claimant's earlier claims, and says whether any of these pods is claimed for another
  // workload.
  bool claim(const std::string& claimant, const Target& target, const std::vector<const PodRecord*>& pods);
  void release(const std::string& claimant);

 private:
  // Pods with equal labels are selected together. Holding the labels keeps their address from being reused.
  struct Claim {
    std::string ns;
    k8s::Interned<k8s::Labels> labels;
  };
  using Group = std::pair<std::string, const k8s::Labels*>;

  std::map<std::string, std::vector<Claim>> byClaimant_;
  std::map<Group, std::map<std::string, std::string>> workloadsByGroup_;
};

}  // namespace rollscale
