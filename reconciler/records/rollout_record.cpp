#include "reconciler/records/rollout_record.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "reconciler/names.h"
#include "reconciler/records/rollout_status.h"
#include "reconciler/records/workload_records.h"

namespace rollscale {
namespace {

using k8s::Field;

std::optional<Duration> secondsOf(const Field& field) {
  const std::optional<Count> seconds = field.integer();
  return seconds ? std::optional<Duration>(std::chrono::seconds(*seconds)) : std::nullopt;
}

rollout::Step decodeStep(const Field& step, Count maxWeight) {
  step.allowOnly({"setWeight", "pause", "setCanaryScale", "analysis", "experiment", "setHeaderRoute",
                  "setMirrorRoute", "plugin"});
  const auto members = step.members();
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(members, [&](const auto& member) { return member.first == key; });
  };
  // As in Argo, routes and a scale may share a step with anything.
  if (members.empty() ||
      std::ranges::count_if(std::array{"setWeight", "pause", "analysis", "experiment"}, has) > 1)
    step.fail("a step does exactly one thing");
  rollout::Step decoded{.weight = step["setWeight"].integer(0, maxWeight)};
  if (has("pause")) decoded.pause = {.duration = step["pause"]["duration"].duration()};
  if (const Field scale = step["setCanaryScale"]) {
    decoded.scale = scale["matchTrafficWeight"].flag()
                        ? rollout::CanaryScale{}
                        : rollout::CanaryScale{.replicas = scale["replicas"].integer(),
                                               .weight = scale["weight"].integer()};
  }
  return decoded;
}

// Everything that standalone mode does not act on is named, so that nothing is ignored silently.
void noteArgoOnly(const Field& section, std::string_view path,
                  std::initializer_list<std::string_view> understood, rollout::Spec& spec) {
  for (const auto& [key, value] : section.members()) {
    if (value && std::ranges::find(understood, key) == understood.end()) {
      spec.argoOnlyFields.push_back(fmt::format("{}.{}", path, key));
    }
  }
}

void decodeRetirement(const Field& strategy, rollout::Spec& spec) {
  spec.retirement = {.delay = secondsOf(strategy["scaleDownDelaySeconds"]),
                     .abortDelay = secondsOf(strategy["abortScaleDownDelaySeconds"]),
                     .revisionLimit = strategy["scaleDownDelayRevisionLimit"].integer().value_or(kMaxCount)};
}

void decodeCanary(const Field& fields, rollout::Spec& spec) {
  auto& canary = spec.strategy.emplace<rollout::Canary>();
  spec.servingService = fields["stableService"].text();
  spec.candidateService = fields["canaryService"].text();
  if (const Field routing = fields["trafficRouting"]) {
    canary.routing.emplace();
    canary.routing = {.maxWeight = routing["maxTrafficWeight"].integer(1).value_or(100),
                      .dynamicStableScale = fields["dynamicStableScale"].flag(),
                      .minPodsPerReplicaSet = fields["minPodsPerReplicaSet"].integer().value_or(0),
                      .namesRouter = std::ranges::any_of(routing.members(), [](const auto& member) {
                        return member.second && member.first != "maxTrafficWeight" &&
                               member.first != "managedRoutes";
                      })};
  }
  noteArgoOnly(fields, "spec.strategy.canary",
               {"stableService", "canaryService", "steps", "maxSurge", "maxUnavailable",
                "scaleDownDelaySeconds", "abortScaleDownDelaySeconds", "scaleDownDelayRevisionLimit",
                "dynamicStableScale", "minPodsPerReplicaSet"},
               spec);
  for (const Field& step : fields["steps"].items()) {
    noteArgoOnly(step, fmt::format("spec.strategy.canary.steps[{}]", canary.steps.size()),
                 {"setWeight", "pause"}, spec);
    canary.steps.push_back(decodeStep(step, canary.routing ? canary.routing->maxWeight : 100));
  }
  canary.maxSurge = decodeIntOrPercent(fields["maxSurge"]);
  canary.maxUnavailable = decodeIntOrPercent(fields["maxUnavailable"]);
  decodeRetirement(fields, spec);
}

void decodeBlueGreen(const Field& fields, rollout::Spec& spec) {
  auto& blueGreen = spec.strategy.emplace<rollout::BlueGreen>();
  spec.servingService = fields["activeService"].required().text();
  spec.candidateService = fields["previewService"].text();
  blueGreen = {.previewReplicaCount = fields["previewReplicaCount"].integer(),
               .autoPromotionEnabled = fields["autoPromotionEnabled"].flag(true),
               .autoPromotionDelay = secondsOf(fields["autoPromotionSeconds"]).value_or(Duration::zero()),
               .postPromotionAnalysis = static_cast<bool>(fields["postPromotionAnalysis"])};
  noteArgoOnly(fields, "spec.strategy.blueGreen",
               {"activeService", "previewService", "previewReplicaCount", "autoPromotionEnabled",
                "autoPromotionSeconds", "scaleDownDelaySeconds", "abortScaleDownDelaySeconds",
                "scaleDownDelayRevisionLimit"},
               spec);
  decodeRetirement(fields, spec);
  if (spec.servingService == spec.candidateService)
    fields["previewService"].fail("must differ from activeService");
}

void decodeStrategy(const Field& strategy, RolloutRecord& record) {
  const Field canary = strategy["canary"];
  const Field blueGreen = strategy["blueGreen"];
  // When the spec does not say, status shows which strategy has been running.
  const bool ambiguous = static_cast<bool>(canary) == static_cast<bool>(blueGreen);
  if (blueGreen && (!ambiguous || !record.status.activeHash.empty())) {
    decodeBlueGreen(blueGreen, record.spec);
  } else if (!record.status.activeHash.empty() && !canary) {
    record.spec.strategy = rollout::BlueGreen{};
  } else {
    decodeCanary(canary, record.spec);
    record.stepsDigest = digestJson(canary["steps"]);
    record.stepsHash = hashSteps(canary["steps"]);
  }
  if (ambiguous) strategy.fail("needs exactly one of canary and blueGreen");
}

void decodeTemplateSource(const Field& spec, RolloutRecord& record) {
  record.selector = k8s::Selector::decode(spec["selector"]);
  const Field reference = spec["workloadRef"];
  if (!reference) {
    record.templateDigest = digestTemplate(spec["template"]);
    if (!spec["template"]["spec"]["containers"]) record.spec.problem = "spec.template: has no containers";
    if (record.selector.empty() ||
        !record.selector.matches(k8s::decodeLabels(spec["template"]["metadata"]["labels"]))) {
      record.spec.problem = "spec.selector: must select the template's labels";
    }
    return;
  }
  record.workloadRef = {.kind = reference["kind"].text(), .name = reference["name"].required().text()};
  std::ignore = reference["kind"].oneOf({"Deployment", "ReplicaSet", "PodTemplate"});
  if (reference["scaleDown"] && reference["scaleDown"].text() != "never") {
    record.spec.argoOnlyFields.emplace_back("spec.workloadRef.scaleDown");
  }
}

void decodeSpec(const Field& spec, RolloutRecord& record) {
  const auto keepingFault = [&](const auto& decode) {
    try {
      decode();
    } catch (const k8s::FieldError& error) {
      if (!record.fault) record.fault = std::make_shared<const k8s::FieldError>(error);
      record.spec.problem = record.fault->what();
    }
  };
  record.spec.replicas = spec["replicas"].integer();
  record.spec.paused = spec["paused"].flag();
  keepingFault([&] { decodeTemplateSource(spec, record); });
  keepingFault([&] { decodeStrategy(spec["strategy"], record); });
  keepingFault([&] {
    record.spec.revisionHistoryLimit =
        spec["revisionHistoryLimit"].integer().value_or(record.spec.revisionHistoryLimit);
    record.spec.progressDeadline =
        secondsOf(spec["progressDeadlineSeconds"]).value_or(record.spec.progressDeadline);
    record.spec.progressDeadlineAbort = spec["progressDeadlineAbort"].flag();
  });
  noteArgoOnly(spec, "spec",
               {"replicas", "selector", "template", "workloadRef", "minReadySeconds", "strategy", "paused",
                "revisionHistoryLimit", "progressDeadlineSeconds", "progressDeadlineAbort", "analysis"},
               record.spec);
}

// People write status too, with kubectl and Argo's plugin, and do not thereby become its controller.
void decodeStatusManagers(const Field& metadata, RolloutRecord& record) {
  for (const Field& entry : metadata["managedFields"].items()) {
    const Field owned = entry["fieldsV1"]["f:status"];
    const std::string manager = entry["manager"].text();
    if (manager == names::kFieldManager) {
      record.statusIsOurs |= static_cast<bool>(owned["f:observedGeneration"]);
    } else if (!manager.starts_with("kubectl") &&
               (owned["f:observedGeneration"] || owned["f:currentPodHash"] || owned["f:stableRS"] ||
                owned["f:HPAReplicas"])) {
      record.otherController = k8s::Symbol(manager);
    }
  }
  const std::string named = metadata["annotations"][names::kControllerAnnotation].text();
  record.handedOver = named == names::kFieldManager;
  if (!named.empty()) record.otherController = record.handedOver ? k8s::Symbol() : k8s::Symbol(named);
}

}  // namespace

rollout::IntOrPercent decodeIntOrPercent(const Field& field) {
  if (!field) return {};
  if (!field.isText()) return {.value = field.integer().value_or(0), .percent = false};
  const std::string text = field.text();
  std::int32_t value = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view unit(end, text.data() + text.size());
  if (error != std::errc() || value < 0 || (unit != "%" && !unit.empty())) {
    field.fail("expected a number of pods or a percentage such as 25%, found \"" + text + "\"");
  }
  return {.value = value, .percent = !unit.empty()};
}

RolloutRecord decodeRollout(const Field& object) {
  const Field metadata = object["metadata"];
  const Field status = object["status"];
  RolloutRecord record{
      .meta = k8s::decodeMeta(object),
      .uid = metadata["uid"].text(),
      .generation = generationOf(object),
      .revision = numericAnnotation(object, names::kRevisionAnnotation).value_or(0),
      .workloadGeneration = numericAnnotation(object, names::kWorkloadGenerationAnnotation).value_or(0),
      .labels = k8s::Interned(k8s::decodeLabels(metadata["labels"])),
      .status = decodeRolloutStatus(status),
      .published = {.generation = status["observedGeneration"].text(),
                    .workloadGeneration = status["workloadObservedGeneration"].text(),
                    .selector = status["selector"].text()},
      .stepsHash = "",
      .replicasManager = k8s::Symbol(k8s::replicasManager(object)),
      .hold = WriteHold(object),
      .deleting = static_cast<bool>(metadata["deletionTimestamp"]),
  };
  decodeStatusManagers(metadata, record);
  // Only the controller that writes conditions compares them, and they would be half of the record.
  if (!record.otherController->empty()) record.status.conditions = std::vector<rollout::Condition>();
  decodeSpec(object["spec"], record);
  return record;
}

}  // namespace rollscale
