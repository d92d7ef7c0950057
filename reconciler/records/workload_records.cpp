#include "reconciler/records/workload_records.h"

#include <charconv>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

std::string replicaFailureIn(const k8s::Field& status) {
  for (const k8s::Field& condition : status["conditions"].items()) {
    if (condition["type"].text() == "ReplicaFailure" && condition["status"].text() == "True" &&
        condition["reason"].text() == "FailedCreate")
      return condition["message"].text();
  }
  return {};
}

}  // namespace

rollout::ReplicaSet ReplicaSetRecord::model() const {
  return {.name = meta.name,
          .hash = hash,
          .revision = revision,
          .created = created,
          .size = size,
          .pods = pods,
          .ready = ready,
          .available = available,
          .stamp = stamp,
          .deadline = deadline,
          .adopted = !owner->empty(),
          .failure = *failure};
}

ReplicaSetRecord decodeReplicaSet(const k8s::Field& object) {
  const k8s::Field metadata = object["metadata"];
  const k8s::Field annotations = metadata["annotations"];
  const k8s::Field status = object["status"];
  const k8s::Field owner = k8s::controllerOf(object);
  const auto count = [](const k8s::Field& field, Count whenAbsent = 0) {
    return static_cast<std::int32_t>(field.integer().value_or(whenAbsent));
  };
  k8s::Labels labels = k8s::decodeLabels(metadata["labels"]);
  std::erase_if(labels, [](const auto& label) { return label.first == names::kHashLabel; });
  return {
      .meta = k8s::decodeMeta(object),
      .hash = metadata["labels"][names::kHashLabel].text(),
      .labels = k8s::Interned(std::move(labels)),
      .owner = k8s::Symbol(owner["name"].text()),
      .ownerUid = k8s::Symbol(owner["uid"].text()),
      .replicasManager = k8s::Symbol(k8s::replicasManager(object)),
      .failure = k8s::Symbol(replicaFailureIn(status)),
      .templateDigest =
          digestTemplate(podTemplateOf(object), annotations[names::kEphemeralMetadataAnnotation].text()),
      .created = metadata["creationTimestamp"].time().value_or(Time{}),
      .hold = WriteHold(object),
      .deadline = k8s::parseTime(annotations[names::kDeadlineAnnotation].text()),
      .stamp = numericAnnotation(object, names::kStampAnnotation),
      .revision = numericAnnotation(object, names::kRevisionAnnotation).value_or(0),
      .size = count(object["spec"]["replicas"], 1),
      .pods = count(status["replicas"]),
      .ready = count(status["readyReplicas"]),
      .available = count(status["availableReplicas"]),
      .usable = !metadata["deletionTimestamp"] && (!owner || owner["kind"].text() == "Rollout"),
  };
}

OwnershipRecord decodeOwnership(const k8s::Field& object) {
  return {.meta = k8s::decodeMeta(object), .owner = decodeOwner(object)};
}

ServiceRecord decodeService(const k8s::Field& object) {
  return {.meta = k8s::decodeMeta(object), .hash = object["spec"]["selector"][names::kHashLabel].text()};
}

TemplateRecord decodeTemplateHolder(const k8s::Field& object) {
  return {.meta = k8s::decodeMeta(object),
          .generation = generationOf(object),
          .templateDigest = digestTemplate(podTemplateOf(object)),
          .selector = k8s::Selector::decode(object["spec"]["selector"])};
}

ScalableRecord decodeScalable(const k8s::Field& object) {
  return {.meta = k8s::decodeMeta(object),
          .generation = generationOf(object),
          .replicasManager = k8s::Symbol(k8s::replicasManager(object)),
          .hold = WriteHold(object)};
}

ScaleRecord decodeScale(const k8s::Field& object) {
  return {.meta = k8s::decodeMeta(object),
          .replicas = object["spec"]["replicas"].integer().value_or(0),
          .statusReplicas = object["status"]["replicas"].integer().value_or(0),
          .selector = object["status"]["selector"].text()};
}

k8s::Field podTemplateOf(const k8s::Field& object) {
  return object["template"] ? object["template"] : object["spec"]["template"];
}

std::int64_t generationOf(const k8s::Field& object) {
  return object["metadata"]["generation"].integer(0, std::numeric_limits<std::int64_t>::max()).value_or(0);
}

std::optional<std::int32_t> numericAnnotation(const k8s::Field& object, std::string_view key) {
  const std::string text = object["metadata"]["annotations"][key].text();
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && value >= 0 ? std::optional(value)
                                                                                : std::nullopt;
}

}  // namespace rollscale
