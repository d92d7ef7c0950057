#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/convert/conversion.h"

namespace rollscale::cli {

// What a PropagationPolicy says about one of the workloads that it selects.
struct Placement {
  std::string policy;
  std::string ns;
  std::string kind;
  std::string name;  // empty for every workload of the kind
  std::map<std::string, std::int64_t> weights;
  std::string obstacle;  // why it cannot be expressed as pools
  std::vector<std::string> ignored;
};

std::vector<Placement> readPlacements(const std::vector<k8s::Manifest>& files);
void addFederatedPools(const k8s::Field& federatedHpa, const std::vector<Placement>& placements,
                       boost::json::object& spec, std::vector<std::string>& notes);

}  // namespace rollscale::cli
