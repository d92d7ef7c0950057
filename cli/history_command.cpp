#include "cli/find_autoscaler.h"
#include "cli/history/history_view.h"
#include "reconciler/names.h"
#include "simulator/scenario/dates.h"

namespace rollscale::cli {
namespace {

Stretch stretchOf(const std::string& since, Time now) {
  if (since.empty()) return {.now = now};
  const std::optional<Duration> length = sim::parseSpan(since);
  if (!length || *length <= Duration::zero())
    throw k8s::InputError("--since takes a duration such as 90m, 12h or 7d, not \"" + since + "\"");
  return {.since = now - *length, .now = now};
}

}  // namespace

void history(const CommonFlags& common, const HistoryFlags& flags) {
  const Stretch stretch =
      stretchOf(flags.since, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  Session session(common);
  const AutoscalerRecord autoscaler = findAutoscaler(session, common, flags.name);
  const StoredHistory stored =
      readHistory(session.send({.path = names::checkpoints().object(autoscaler.meta.key())}), autoscaler.uid);
  if (stored.entries.empty() && stored.damagedPages == 0) {
    printNote("Autoscaler " + autoscaler.meta.key().text() +
              " has no history yet; that takes an operator that is not a dry run, and this version's CRDs");
  }
  if (flags.output == "text") {
    printLines(describeHistory(stored, stretch));
  } else {
    printData(encodeHistory(stored, stretch), flags.output);
  }
}

}  // namespace rollscale::cli
