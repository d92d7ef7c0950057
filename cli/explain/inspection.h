#pragma once

#include <functional>
#include <optional>
#include <string>

#include <boost/json/object.hpp>

#include "cli/commands.h"
#include "cli/output.h"
#include "k8sclient/manifests/manifest.h"
#include "reconciler/autoscaler/evidence.h"

namespace rollscale::cli {

struct Explanation {
  Lines text;
  boost::json::object json;
};

struct Inquiry {
  std::string name;  // empty for everything
  std::optional<Count> replicas;
  // Lets the clock run until the condition holds.
  std::function<void(const std::function<bool()>&)> wait;
  // Called once the answers are in, just before they are judged.
  std::function<void()> beforeJudging = [] {};
};

// The first decisions of a freshly started operator. Nothing is written.
Explanation inspect(Fleet& fleet, const Inquiry& inquiry);
// The same for files, which are served to the operator's own code by an API server in memory.
Explanation inspectFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope, Inquiry inquiry,
                         Time now);
// Those with this name or a target of this name; all for no name.
std::vector<AutoscalerPointer> chooseAutoscalers(Cluster& cluster, const std::string& name);
// One Rollout can be explained without reading all of its namespace. Call this before inspect().
void focusIfPossible(Cluster& cluster, const Inquiry& inquiry);

}  // namespace rollscale::cli
