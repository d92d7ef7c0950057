#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "k8sclient/api/api.h"
#include "reconciler/rollout/rollout_view.h"

namespace rollscale {

struct Write {
  enum class Kind : std::uint8_t { Resize, Annotate, Create, MoveService, Delete, Rollout, Status };
  Kind kind = Kind::Resize;
  std::string name;
  k8s::Request request;
  std::string description;  // what and why, to follow "would" or stand in an Event
  Count size = 0;           // for Resize
  bool risky = false;       // it takes pods or traffic away, trusting what is known of other objects

  [[nodiscard]] bool changesTheRollout() const { return kind == Kind::Rollout || kind == Kind::Status; }
};

// The Rollout as it was just read, with the object that holds its pod template. Only creation needs them.
struct TemplateSource {
  k8s::Field rollout;
  k8s::Field holder;
};

// A plan as requests, in order. Each carries the version of the object that it changes.
// Without `source`, a Create has no body.
std::vector<Write> writesFor(const RolloutView& view, const rollout::Plan& plan,
                             const std::optional<TemplateSource>& source = {});

// Nothing if the Rollout has that status already.
std::optional<Write> statusWrite(const RolloutView& view, const rollout::Status& status);

// A merge patch that applies only to this version.
k8s::Request guardedPatch(std::string path, k8s::Version version, boost::json::object patch);

}  // namespace rollscale
