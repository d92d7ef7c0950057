#include "simulator/server/file_cluster.h"

#include <map>
#include <set>

#include <boost/algorithm/string.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/metrics/metric_answer.h"
#include "reconciler/names.h"
#include "reconciler/records/autoscaler_record.h"
#include "reconciler/records/hpa_versions.h"
#include "reconciler/records/rollout_record.h"
#include "reconciler/records/workload_records.h"

namespace rollscale::sim {
namespace {

using Object = k8s::Manifest::Object;

bool isMetric(std::string_view kind) {
  return kind == "PodMetrics" || kind == "MetricValue" || kind == "ExternalMetricValue";
}

// Skipping it like any unknown kind would give a confident answer about the rest.
void refuseMisspeltKind(const Object& object) {
  const std::string letters = boost::trim_copy_if(object.kind, !boost::is_alnum());
  for (const std::string kind : {"Rollout", "Autoscaler", "HorizontalPodAutoscaler", "ReplicaSet",
                                 "Deployment", "Service", "Pod", "PodMetrics"}) {
    if (object.kind != kind && boost::iequals(letters, kind))
      object.fields["kind"].fail("must be written " + kind);
  }
}

// Decodes the object as the operator would. Returns false if it is of no use.
bool check(const Object& object, const std::set<std::string>& targetKinds) {
  const std::string_view group = k8s::groupOf(object.apiVersion);
  const auto is = [&](std::string_view kind, std::string_view itsGroup) {
    return object.kind == kind && group == itsGroup;
  };
  if (object.apiVersion.empty() && !isMetric(object.kind)) object.fields["apiVersion"].fail("is required");
  if (is("Rollout", "argoproj.io")) {
    const RolloutRecord record = decodeRollout(object.fields);
    // What Argo has already called invalid is a state of the cluster, not a slip in the file.
    if (record.fault && !record.status.invalidSpec) throw k8s::FieldError(*record.fault);
  } else if (object.kind == "Autoscaler" && group.ends_with("rollscale.dev")) {
    if (const auto fault = decodeAutoscaler(object.fields).fault) throw k8s::FieldError(*fault);
  } else if (is("AutoscalerCheckpoint", "rollscale.dev")) {
    k8s::decodeMeta(object.fields);
  } else if (is("ReplicaSet", "apps")) {
    decodeReplicaSet(object.fields);
  } else if (is("Service", "")) {
    decodeService(object.fields);
  } else if (is("Pod", "")) {
    decodePod(object.fields);
  } else if (isMetric(object.kind)) {
    decodePodSample(object.fields,
                    object.kind == "PodMetrics" ? autoscaling::Source::Resource : autoscaling::Source::Pods);
    k8s::decodeLabels(object.fields["metricLabels"]);
    k8s::decodeLabels(object.fields["metadata"]["labels"]);
  } else if (object.kind == "ScaledObject" || object.kind == "HorizontalPodAutoscaler") {
    decodeScaledObject(object.fields);
  } else if (targetKinds.contains(boost::to_lower_copy(object.kind)) || object.kind == "Deployment" ||
             object.kind == "PodTemplate") {
    decodeScalable(object.fields);
    k8s::decodeLabels(object.fields["metadata"]["labels"]);
    std::ignore = object.fields["spec"]["replicas"].integer();
    std::ignore = object.fields["status"]["replicas"].integer();
    if (group == "apps") decodeTemplateHolder(object.fields);
  } else {
    refuseMisspeltKind(object);
    return false;
  }
  return true;
}

void fillInNamespace(boost::json::value& owner, std::string_view section, const std::string& ns) {
  boost::json::value* metadata = owner.as_object().if_contains(section);
  if (metadata && metadata->is_object() && k8s::Field(*metadata)["namespace"].text().empty())
    metadata->get_object()["namespace"] = ns;
}

k8s::Labels labelsOfPod(const ApiServer& server, const k8s::Key& key) {
  const StoredPointer pod = server.store.find("pods", key);
  return pod ? pod->labels : k8s::Labels();
}

void serveMetric(FileObject& object, const std::string& defaultNamespace, Time now, ApiServer& server) {
  if (!k8s::Field(object.value)["timestamp"]) object.value.as_object()["timestamp"] = k8s::formatTime(now);
  fillInNamespace(object.value, "describedObject", defaultNamespace);
  const k8s::Field fields(object.value);
  const k8s::Field subject = fields[object.kind == "PodMetrics" ? "metadata" : "describedObject"];
  const k8s::Key key{.ns = subject["namespace"].text(), .name = subject["name"].text()};
  const std::string name = (fields["metricName"] ? fields["metricName"] : fields["metric"]["name"]).text();
  MetricsServer::Item item{.podLabels = labelsOfPod(server, key),
                           .json = boost::json::serialize(object.value)};
  if (object.kind == "PodMetrics") {
    if (item.podLabels.empty()) item.podLabels = k8s::decodeLabels(subject["labels"]);
    server.metrics.pods[key] = std::move(item);
  } else if (object.kind == "MetricValue") {
    if (const k8s::Field series = fields["metric"]["selector"]["matchLabels"])
      item.seriesLabels = k8s::decodeLabels(series);
    server.metrics.custom.push_back(
        {.object = key, .plural = pluralOf(subject["kind"].text()), .metric = name, .item = std::move(item)});
  } else {
    if (!fields["metricLabels"].members().empty())
      item.seriesLabels = k8s::decodeLabels(fields["metricLabels"]);
    server.metrics.external.push_back({.metric = name, .item = std::move(item)});
  }
}

}  // namespace

std::vector<FileObject> readObjects(const std::vector<k8s::Manifest>& files,
                                    const std::string& defaultNamespace) {
  std::set<std::string> targetKinds;
  for (const k8s::Manifest& file : files) {
    file.forEachObject([&](const Object& object) {
      if (object.kind.ends_with("Autoscaler"))
        targetKinds.insert(boost::to_lower_copy(object.fields["spec"]["scaleTargetRef"]["kind"].text()));
    });
  }
  std::vector<FileObject> objects;
  std::map<std::tuple<std::string, std::string, k8s::Key>, std::size_t> positions;
  for (const k8s::Manifest& file : files) {
    file.forEachObject([&](const Object& object) {
      if (!check(object, targetKinds)) return;
      FileObject kept{.apiVersion = object.apiVersion,
                      .kind = object.kind,
                      .value = object.fields.json(),
                      .namesItsNamespace = !object.fields["metadata"]["namespace"].text().empty()};
      if (object.kind == "HorizontalPodAutoscaler")
        kept.value.as_object()["spec"] = hpaSpecAsV2(object.fields, object.apiVersion);
      fillInNamespace(kept.value, "metadata", defaultNamespace);
      if (const k8s::Field metadata = k8s::Field(kept.value)["metadata"]; metadata["name"]) {
        const k8s::Key key{.ns = metadata["namespace"].text(), .name = metadata["name"].text()};
        const auto [earlier, first] = positions.try_emplace(
            {metadata["annotations"][names::kClusterAnnotation].text(), object.kind, key}, objects.size());
        if (!first && objects[earlier->second].value == kept.value) return;
        if (!first)
          object.fields["metadata"]["name"].fail(object.kind + " " + key.text() +
                                                 " is given twice, and the two differ");
      }
      objects.push_back(std::move(kept));
    });
  }
  return objects;
}

void addKindsNamedBy(const k8s::Field& autoscaler, ApiServer& server) {
  const k8s::Field target = autoscaler["spec"]["scaleTargetRef"];
  server.addKind(target["apiVersion"].text(), target["kind"].text(), true);
  for (const k8s::Field& metric : autoscaler["spec"]["metrics"].items()) {
    const k8s::Field described = metric["object"]["describedObject"];
    if (described) server.addKind(described["apiVersion"].text(), described["kind"].text(), false);
  }
}

void serveObjects(std::vector<FileObject> objects, const std::string& defaultNamespace, Time now,
                  ApiServer& server) {
  for (FileObject& object : objects) {
    if (object.kind.ends_with("Autoscaler")) addKindsNamedBy(k8s::Field(object.value), server);
    if (!isMetric(object.kind))
      server.store.load(server.addKind(object.apiVersion, object.kind, true), std::move(object.value));
  }
  // Metrics take their labels from their pods, so they come second.
  for (FileObject& object : objects) {
    if (isMetric(object.kind)) serveMetric(object, defaultNamespace, now, server);
  }
}

}  // namespace rollscale::sim
