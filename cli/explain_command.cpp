#include <boost/json/value.hpp>

#include "cli/explain/inspection.h"
#include "cli/session.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::cli {
namespace {

Explanation explainFiles(const CommonFlags& common, const ExplainFlags& flags, const Inquiry& inquiry) {
  const std::optional<Time> now = flags.now.empty()
                                      ? std::chrono::floor<Duration>(std::chrono::system_clock::now())
                                      : k8s::parseTime(flags.now);
  if (!now)
    throw k8s::InputError("--now takes a time such as 2025-01-02T03:04:05Z, not \"" + flags.now + "\"");
  if (!common.prometheusServers.empty())
    throw k8s::InputError("--prometheus-servers goes with a cluster, whose pods its answers are of");
  const std::vector<k8s::Manifest> files = k8s::loadManifests(flags.files);
  Explanation explanation = inspectFiles(files, common, inquiry, *now);
  const bool stale = std::ranges::any_of(explanation.text, [](const std::string& line) {
    return line.find("out of date") != std::string::npos;
  });
  if (stale && flags.now.empty())
    printNote("some samples are old; --now TIME judges the files as of when they were saved");
  return explanation;
}

Explanation explainCluster(const CommonFlags& common, const ExplainFlags& flags, const Inquiry& inquiry) {
  if (!flags.now.empty()) throw k8s::InputError("--now goes with -f; a cluster is judged as it is now");
  Explanation explanation;
  std::vector<AutoscalerPointer> autoscalers;
  visitCluster(common, [&](const Visit& visit) {
    focusIfPossible(visit, inquiry);
    explanation = inspect(visit, inquiry);
    autoscalers = chooseAutoscalers(visit.cluster(), inquiry.name);
  });
  // The explanation is our own arithmetic, so it reads the same when nothing is there to carry it out.
  for (const AutoscalerPointer& autoscaler : autoscalers) {
    if (autoscaler->kind == AutoscalerRecord::Kind::Autoscaler && autoscaler->status.conditions.empty()) {
      printNote("no operator has acted on Autoscaler " + autoscaler->meta.key().text() +
                "; one must be running, not as a dry run, and select it");
    }
  }
  return explanation;
}

}  // namespace

void explain(const CommonFlags& common, const ExplainFlags& flags) {
  const Inquiry inquiry{.name = withoutKind(flags.name), .replicas = flags.replicas};
  const Explanation explanation =
      flags.files.empty() ? explainCluster(common, flags, inquiry) : explainFiles(common, flags, inquiry);
  if (flags.output == "text") {
    printLines(explanation.text);
  } else {
    printData(explanation.json, flags.output);
  }
}

}  // namespace rollscale::cli
