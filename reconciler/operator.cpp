#include "reconciler/operator.h"

#include "reconciler/names.h"

namespace rollscale {

Operator::Operator(k8s::Api& api, k8s::Clock& clock, Options options, const MemberClusters& members,
                   const PrometheusServers& servers)
    : options_(std::move(options)),
      home_(connect(api, clock)),
      fleet_(home_, clock, options_.ns, connect(members, clock), servers, options_.usageApi),
      events_(home_, clock, std::string(names::kFieldManager)),
      executor_(fleet_, events_, options_.keepsRecords && !options_.dryRun),
      rollouts_(cluster(), executor_, options_),
      autoscalers_(fleet_, executor_, options_) {}

void Operator::takeOver() {
  rollouts_.reconcileAll();
  autoscalers_.takeOver();
}

k8s::Api& Operator::connect(k8s::Api& server, k8s::Clock& clock) {
  const auto mayWrite = [this] { return !options_.dryRun && options_.leading(); };
  return links_.emplace_back(server, clock, mayWrite, replies_).dispatcher;
}

MemberClusters Operator::connect(MemberClusters members, k8s::Clock& clock) {
  for (auto& [name, member] : members) member.api = &connect(*member.api, clock);
  return members;
}

}  // namespace rollscale
