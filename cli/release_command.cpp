#include "cli/output.h"
#include "cli/session.h"
#include "reconciler/names.h"
#include "reconciler/rollout/commands.h"

namespace rollscale::cli {

void steerRelease(const CommonFlags& common, const ReleaseFlags& flags) {
  if (common.allNamespaces) throw k8s::InputError(flags.verb + " takes one namespace, not -A");
  Session session(common);
  const k8s::Key key{.ns = session.ns, .name = withoutKind(flags.name)};
  if (key.name.empty()) throw k8s::InputError("give the name of a Rollout");
  const RolloutRecord record =
      decodeRollout(k8s::ParsedJson(session.call({.path = names::rollouts().object(key)}).body).root());
  RolloutCommand command = flags.full ? RolloutCommand::PromoteFull : RolloutCommand::Promote;
  if (flags.verb != "promote")
    command = flags.verb == "abort" ? RolloutCommand::Abort : RolloutCommand::Retry;
  const std::vector<k8s::Request> requests = requestsFor(command, record);
  for (const k8s::Request& request : requests) session.call(request);
  printLines({requests.empty() ? fmt::format("Rollout {} is not waiting to be promoted", key.text())
                               : fmt::format("Rollout {}: {} requested", key.text(), flags.verb)});
}

}  // namespace rollscale::cli
