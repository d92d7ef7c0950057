#include "simulator/harness/script.h"

#include <array>
#include <ostream>

#include <rapidcheck.h>

namespace rollscale::harness {
namespace {

constexpr std::array kShapeNames{
    "BlueGreen",   "BlueGreenWithPreviewCount", "Canary", "TightCanary", "RoutedCanary", "DynamicCanary",
    "PinnedCanary"};
constexpr std::array kActionNames{
    "Scale",      "Deploy",        "RollBack",        "Promote",           "PromoteFull",      "Abort",
    "Retry",      "TogglePause",   "ToggleService",   "ToggleHold",        "ToggleController", "CrashPods",
    "LagWatches", "ExpireWatches", "ToggleConflicts", "ToggleLostReplies", "Restart",          "StartRival",
    "SetLoad",    "ToggleMetrics"};

rc::Gen<int> anyBelow(int limit) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit));
}

rc::Gen<Action> actions() {
  return rc::gen::apply(
      [](std::size_t draw, int amount, std::size_t wait) {
        // The commonest actions are drawn more often. The waits fall inside, just after and long after a
        // pass.
        constexpr std::array kFavoured{Action::Kind::Scale,   Action::Kind::Scale,  Action::Kind::Scale,
                                       Action::Kind::Scale,   Action::Kind::Scale,  Action::Kind::Deploy,
                                       Action::Kind::Deploy,  Action::Kind::Deploy, Action::Kind::Promote,
                                       Action::Kind::Promote, Action::Kind::Abort};
        constexpr std::array kWaits{20000, 3000, 1000, 40, 8, 3, 0};
        return Action{.kind = draw < kActionNames.size() ? static_cast<Action::Kind>(draw)
                                                         : kFavoured.at(draw - kActionNames.size()),
                      .amount = amount,
                      .thenWait = Duration(kWaits.at(wait))};
      },
      rc::gen::cast<std::size_t>(anyBelow(static_cast<int>(kActionNames.size()) + 11)), anyBelow(25),
      rc::gen::cast<std::size_t>(anyBelow(7)));
}

}  // namespace

rc::Gen<Script> scripts() {
  return rc::gen::apply(
      [](std::vector<Action> steps, int mode, int shape, int replicas, int autoscaled, int seed) {
        return Script{.mode = static_cast<rollout::Mode>(mode),
                      .shape = static_cast<Shape>(shape),
                      .replicas = replicas + 1,
                      .autoscaled = autoscaled == 7,
                      .seed = static_cast<std::uint32_t>(seed) + 1,
                      .actions = std::move(steps)};
      },
      rc::gen::resize(20, rc::gen::container<std::vector<Action>>(actions())), anyBelow(2),
      anyBelow(kShapeNames.size()), anyBelow(16), anyBelow(8), rc::gen::noShrink(anyBelow(1000000)));
}

std::ostream& operator<<(std::ostream& out, const Script& script) {
  out << (script.mode == rollout::Mode::Sidecar ? "sidecar, " : "standalone, ")
      << kShapeNames.at(static_cast<std::size_t>(script.shape)) << " of " << script.replicas
      << (script.autoscaled ? ", autoscaled" : "") << ", seed " << script.seed;
  for (const Action& action : script.actions) {
    out << "\n  " << kActionNames.at(static_cast<std::size_t>(action.kind)) << ' ' << action.amount
        << ", then " << action.thenWait.count() << " ms";
  }
  return out;
}

}  // namespace rollscale::harness
