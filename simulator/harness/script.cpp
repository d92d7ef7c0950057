#include "simulator/harness/script.h"

#include <ostream>

#include "simulator/harness/generators.h"

namespace rollscale::harness {
namespace {

rc::Gen<Action> actions() {
  using enum Action::Kind;
  // The commonest actions are drawn more often. The waits fall inside, just after and long after a pass.
  std::vector<Action::Kind> kinds = k8s::enumValues<Action::Kind>();
  kinds.insert(kinds.end(),
               {Scale, Scale, Scale, Scale, Scale, Deploy, Deploy, Deploy, Promote, Promote, Abort});
  return rc::gen::apply(
      [](Action::Kind kind, int amount, int wait) {
        return Action{.kind = kind, .amount = amount, .thenWait = Duration(wait)};
      },
      anyOf(kinds), anyBelow(25), anyOf<int>({20000, 3000, 1000, 40, 8, 3, 0}));
}

}  // namespace

rc::Gen<Script> scripts() {
  return rc::gen::apply(
      [](std::vector<Action> steps, rollout::Mode mode, Shape shape, int replicas, int autoscaled, int seed) {
        return Script{.mode = mode,
                      .shape = shape,
                      .replicas = replicas + 1,
                      .autoscaled = autoscaled == 7,
                      .seed = static_cast<std::uint32_t>(seed) + 1,
                      .actions = std::move(steps)};
      },
      rc::gen::resize(20, rc::gen::container<std::vector<Action>>(actions())),
      anyOf<rollout::Mode>({rollout::Mode::Sidecar, rollout::Mode::Standalone}),
      anyOf(k8s::enumValues<Shape>()), anyBelow(16), anyBelow(8), rc::gen::noShrink(anyBelow(1000000)));
}

std::ostream& operator<<(std::ostream& out, const Script& script) {
  out << (script.mode == rollout::Mode::Sidecar ? "sidecar, " : "standalone, ") << k8s::enumName(script.shape)
      << " of " << script.replicas << (script.autoscaled ? ", autoscaled" : "") << ", seed " << script.seed;
  for (const Action& action : script.actions)
    out << "\n  " << k8s::enumName(action.kind) << ' ' << action.amount << ", then "
        << action.thenWait.count() << " ms";
  return out;
}

}  // namespace rollscale::harness
