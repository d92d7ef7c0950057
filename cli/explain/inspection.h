#pragma once

#include <optional>
#include <string>

#include <boost/json/object.hpp>

#include "cli/output.h"
#include "cli/visit.h"

namespace rollscale::cli {

struct Explanation {
  Lines text;
  boost::json::object json;
};

struct Inquiry {
  std::string name;  // empty for everything
  std::optional<Count> replicas;
};

// The first decisions of a freshly started operator. Nothing is written.
Explanation inspect(const Visit& visit, const Inquiry& inquiry);
Explanation inspectFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope,
                         const Inquiry& inquiry, Time now);
// Those with this name or a target of this name; all for no name.
std::vector<AutoscalerPointer> chooseAutoscalers(Cluster& cluster, const std::string& name);
// One Rollout can be explained without reading all of its namespace. Call this before inspect().
void focusIfPossible(const Visit& visit, const Inquiry& inquiry);

}  // namespace rollscale::cli
