#include "reconciler/rollout/rollout_writes.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "reconciler/records/rollout_status.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

namespace rollscale {
namespace {

using boost::json::array;
using boost::json::object;

object& section(object& parent, std::string_view key) {
  boost::json::value& child = parent[key];
  return child.is_object() ? child.get_object() : child.emplace_object();
}

object& annotationsOf(object& patch) {
  return section(section(patch, "metadata"), "annotations");
}

array ownedBy(const RolloutRecord& record) {
  array owners;
  owners.push_back(object{{"apiVersion", names::rollouts().apiVersion},
                          {"kind", "Rollout"},
                          {"name", record.meta.name},
                          {"uid", record.uid},
                          {"controller", true},
                          {"blockOwnerDeletion", true}});
  return owners;
}

k8s::Request patchReplicaSet(const ReplicaSetRecord& set, object patch) {
  return guardedPatch(names::replicaSets().object(set.meta.key()), set.meta.version, std::move(patch));
}

Write resizeWrite(const RolloutView& view, const rollout::Sizing& sizing) {
  const rollout::ReplicaSet& set = *sizing.set;
  object patch{{"spec", {{"replicas", sizing.next}}}};
  annotationsOf(patch)[names::kStampAnnotation] = std::to_string(replicasOf(view.snapshot));
  if (sizing.deadline != set.deadline) {
    boost::json::value& deadline = annotationsOf(patch)[names::kDeadlineAnnotation];
    if (sizing.deadline) deadline = k8s::formatTime(*sizing.deadline);
  }
  if (!set.adopted) section(patch, "metadata")["ownerReferences"] = ownedBy(*view.record);
  const bool resized = sizing.next != set.size;
  return {.kind = resized ? Write::Kind::Resize : Write::Kind::Annotate,
          .name = set.name,
          .request = patchReplicaSet(view.recordOf(set), std::move(patch)),
          .description = resized
                             ? fmt::format("scale {} ReplicaSet {} from {} to {}: {}", nameOf(sizing.role),
                                           set.name, set.size, sizing.next, describe(view.snapshot, sizing))
                             : "annotate ReplicaSet " + set.name,
          .size = sizing.next,
          .risky = sizing.next < set.size || (sizing.deadline && !set.deadline)};
}

// It starts empty: its size is decided once status names it.
std::string encodeReplicaSet(const RolloutView& view, const std::string& name, std::int64_t revision,
                             const TemplateSource& source) {
  const k8s::Field spec = source.rollout["spec"];
  const std::string& hash = view.snapshot.templateHash;
  object podTemplate = podTemplateOf(source.holder).json().as_object();
  object& labels = section(section(podTemplate, "metadata"), "labels");
  labels[names::kHashLabel] = hash;
  object selector =
      (view.record->selector.empty() ? source.holder["spec"] : spec)["selector"].json().as_object();
  section(selector, "matchLabels")[names::kHashLabel] = hash;
  return boost::json::serialize(object{
      {"apiVersion", names::replicaSets().apiVersion},
      {"kind", "ReplicaSet"},
      {"metadata",
       {{"name", name},
        {"labels", labels},
        {"annotations",
         {{names::kRevisionAnnotation, std::to_string(revision)},
          {names::kStampAnnotation, std::to_string(replicasOf(view.snapshot))}}},
        {"ownerReferences", ownedBy(*view.record)}}},
      {"spec",
       {{"replicas", 0},
        {"minReadySeconds", spec["minReadySeconds"].integer().value_or(0)},
        {"selector", selector},
        {"template", podTemplate}}},
  });
}

Write revisionWrite(const RolloutView& view, std::int64_t revision,
                    const std::optional<TemplateSource>& source) {
  if (const rollout::ReplicaSet* reused = findByHash(view.snapshot, view.snapshot.templateHash)) {
    object patch;
    annotationsOf(patch)[names::kRevisionAnnotation] = std::to_string(revision);
    return {.kind = Write::Kind::Annotate,
            .name = reused->name,
            .request = patchReplicaSet(view.recordOf(*reused), std::move(patch)),
            .description = fmt::format("reuse ReplicaSet {} as revision {}", reused->name, revision)};
  }
  const std::string name = view.record->meta.name + "-" + view.snapshot.templateHash;
  return {.kind = Write::Kind::Create,
          .name = name,
          .request = {.method = k8s::Method::Post,
                      .path = names::replicaSets().collection(*view.record->meta.ns),
                      .body = source ? encodeReplicaSet(view, name, revision, *source) : ""},
          .description = fmt::format("create ReplicaSet {} as revision {}", name, revision)};
}

Write moveWrite(const RolloutView& view, const rollout::ServiceMove& move) {
  const ServiceRecord& service =
      *(move.service == view.snapshot.spec.servingService ? view.serving : view.candidate);
  object patch;
  section(section(patch, "spec"), "selector")[names::kHashLabel] = move.hash;
  annotationsOf(patch)[names::kManagedServiceAnnotation] = view.record->meta.name;
  return {.kind = Write::Kind::MoveService,
          .name = move.service,
          .request = guardedPatch(names::services().object(service.meta.key()), service.meta.version,
                                  std::move(patch)),
          .description = fmt::format("point Service {} at revision {}", move.service, move.hash),
          .risky = true};
}

Write deletionWrite(const ReplicaSetRecord& set) {
  const object options{{"preconditions", {{"resourceVersion", std::to_string(set.meta.version)}}}};
  return {.kind = Write::Kind::Delete,
          .name = set.meta.name,
          .request = {.method = k8s::Method::Delete,
                      .path = names::replicaSets().object(set.meta.key()),
                      .body = boost::json::serialize(options)},
          .description = "delete ReplicaSet " + set.meta.name + ": it is beyond revisionHistoryLimit"};
}

// Status first: the revision annotation follows it on the next pass.
std::optional<Write> rolloutWrite(const RolloutView& view, const rollout::Status& status) {
  if (std::optional<Write> write = statusWrite(view, status)) return write;
  const RolloutRecord& record = *view.record;
  object patch;
  if (!record.spec.replicas) section(patch, "spec")["replicas"] = 1;
  if (const rollout::ReplicaSet* current = currentSet(view.snapshot);
      current && current->revision != record.revision) {
    annotationsOf(patch)[names::kRevisionAnnotation] = std::to_string(current->revision);
  }
  if (view.referent && record.workloadGeneration != view.referent->generation) {
    annotationsOf(patch)[names::kWorkloadGenerationAnnotation] = std::to_string(view.referent->generation);
  }
  if (patch.empty()) return std::nullopt;
  return Write{.kind = Write::Kind::Rollout,
               .name = record.meta.name,
               .request = guardedPatch(names::rollouts().object(record.meta.key()), record.meta.version,
                                       std::move(patch)),
               .description = "record the revision and the count"};
}

}  // namespace

k8s::Request guardedPatch(std::string path, k8s::Version version, object patch) {
  section(patch, "metadata")["resourceVersion"] = std::to_string(version);
  return {.method = k8s::Method::Patch, .path = std::move(path), .body = boost::json::serialize(patch)};
}

std::optional<Write> statusWrite(const RolloutView& view, const rollout::Status& status) {
  const RolloutRecord& record = *view.record;
  const Published published{
      .generation = std::to_string(record.generation),
      .workloadGeneration = view.referent ? std::to_string(view.referent->generation) : "",
      .selector = view.autoscaledSelector().text()};
  if (status == record.status && published == record.published) return std::nullopt;
  return Write{
      .kind = Write::Kind::Status,
      .name = record.meta.name,
      .request = guardedPatch(names::rollouts().object(record.meta.key(), "status"), record.meta.version,
                              object{{"status", encodeRolloutStatus(status, published)}}),
      .description =
          "set the phase to " + status.phase + (status.message.empty() ? "" : ": " + status.message)};
}

std::vector<Write> writesFor(const RolloutView& view, const rollout::Plan& plan,
                             const std::optional<TemplateSource>& source) {
  std::vector<Write> writes;
  writes.reserve(plan.resizes.size());
  for (const rollout::Sizing& sizing : plan.resizes) {
    writes.push_back(resizeWrite(view, sizing));
  }
  if (!plan.progress) return writes;
  if (plan.progress->revision) writes.push_back(revisionWrite(view, *plan.progress->revision, source));
  for (const rollout::ServiceMove& move : plan.progress->moves) writes.push_back(moveWrite(view, move));
  for (const rollout::ReplicaSet* set : plan.deletions) {
    if (!view.recordOf(*set).hold.isOn(view.snapshot.now))
      writes.push_back(deletionWrite(view.recordOf(*set)));
  }
  if (std::optional<Write> write = rolloutWrite(view, plan.progress->status))
    writes.push_back(std::move(*write));
  return writes;
}

}  // namespace rollscale
