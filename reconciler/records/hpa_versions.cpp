#include "reconciler/records/hpa_versions.h"

#include <cctype>

#include <boost/json/value.hpp>

#include "k8sclient/objects/parsed_json.h"
#include "reconciler/records/policy_decoder.h"

namespace rollscale {
namespace {

void copyIfPresent(const k8s::Field& from, boost::json::object& to, std::string_view key) {
  if (from) to[key] = from.json();
}

boost::json::object upgradeTarget(const k8s::Field& source) {
  boost::json::object target;
  copyIfPresent(source["targetAverageUtilization"], target, "averageUtilization");
  copyIfPresent(source["targetAverageValue"], target, "averageValue");
  copyIfPresent(source["averageValue"], target, "averageValue");
  // An Object metric always has a targetValue, which is 0 when averageValue is meant.
  if (!source["averageValue"]) copyIfPresent(source["targetValue"], target, "value");
  target["type"] = target.contains("averageValue") ? "AverageValue" : "Value";
  if (target.contains("averageUtilization")) target["type"] = "Utilization";
  return target;
}

// autoscaling/v2beta1 and the annotation of autoscaling/v1 share this older shape.
boost::json::object upgradeMetric(const k8s::Field& metric) {
  boost::json::object upgraded;
  for (const auto& [key, source] : metric.members()) {
    if (key == "type") {
      upgraded[key] = source.json();
      continue;
    }
    source.allowOnly({"name", "container", "metricName", "selector", "metricSelector", "target",
                      "targetValue", "averageValue", "targetAverageValue", "targetAverageUtilization"});
    boost::json::object& block = upgraded[key].emplace_object();
    copyIfPresent(source["name"], block, "name");
    copyIfPresent(source["container"], block, "container");
    copyIfPresent(source["target"], block, "describedObject");
    if (source["metricName"]) {
      boost::json::object& identity = block["metric"].emplace_object();
      identity["name"] = source["metricName"].json();
      copyIfPresent(source["selector"], identity, "selector");
      copyIfPresent(source["metricSelector"], identity, "selector");
    }
    block["target"] = upgradeTarget(source);
  }
  return upgraded;
}

// The behavior annotation is written with Go's field names, and with nulls.
boost::json::value withApiFieldNames(const k8s::Field& field) {
  if (field.json().is_array()) {
    boost::json::array items;
    for (const k8s::Field& item : field.items()) items.push_back(withApiFieldNames(item));
    return items;
  }
  if (!field.json().is_object()) return field.json();
  boost::json::object members;
  for (const auto& [key, value] : field.members()) {
    std::string name(key);
    name[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(name[0])));
    if (value) members[name] = withApiFieldNames(value);
  }
  return members;
}

// Kubernetes drops an annotation that it cannot read. That changes scaling, so here it is an error.
template <typename Read>
void readAnnotation(const k8s::Field& object, const std::string& name, const Read& read) {
  const std::string key = std::string(kHpaAnnotationPrefix) + name;
  const k8s::Field annotation = object["metadata"]["annotations"][key];
  try {
    if (annotation) read(k8s::ParsedJson(annotation.text()).root());
  } catch (const k8s::InputError& error) {
    annotation.fail(error.what());
  }
}

void validateHpaSpec(const boost::json::object& spec) {
  const boost::json::value whole{{"spec", spec}};
  decodeReference(k8s::Field(whole)["spec"]["scaleTargetRef"]);
  decodeHpaPolicy(k8s::Field(whole)["spec"]);
}

}  // namespace

boost::json::object hpaSpecAsV2(const k8s::Field& object, std::string_view apiVersion) {
  const k8s::Field spec = object["spec"].required();
  const bool v1 = apiVersion == "autoscaling/v1";
  boost::json::object upgraded;
  if (!v1 && apiVersion != "autoscaling/v2beta1") {
    if (apiVersion != "autoscaling/v2" && apiVersion != "autoscaling/v2beta2" && apiVersion != "cci/v2") {
      object["apiVersion"].fail("expected autoscaling/v1, v2beta1, v2beta2 or v2, or cci/v2");
    }
    for (const auto& [key, value] : spec.members()) upgraded[key] = value.json();
    validateHpaSpec(upgraded);
    return upgraded;
  }

  spec.allowOnly(
      {"scaleTargetRef", "minReplicas", "maxReplicas", v1 ? "targetCPUUtilizationPercentage" : "metrics"});
  for (const char* key : {"scaleTargetRef", "minReplicas", "maxReplicas"})
    copyIfPresent(spec[key], upgraded, key);
  boost::json::array metrics;
  for (const k8s::Field& metric : spec["metrics"].items()) metrics.push_back(upgradeMetric(metric));
  if (!metrics.empty()) upgraded["metrics"] = metrics;
  if (spec["minReplicas"].integer() != 0) validateHpaSpec(upgraded);
  readAnnotation(object, "metrics", [&](const k8s::Field& annotated) {
    for (const k8s::Field& metric : annotated.items()) metrics.push_back(upgradeMetric(metric));
    upgraded["metrics"] = metrics;
    validateHpaSpec(upgraded);
  });
  if (const auto percent = spec["targetCPUUtilizationPercentage"].integer(1)) {
    metrics.push_back(boost::json::object{
        {"type", "Resource"},
        {"resource",
         {{"name", "cpu"}, {"target", {{"type", "Utilization"}, {"averageUtilization", *percent}}}}}});
    upgraded["metrics"] = metrics;
  }
  readAnnotation(object, "behavior", [&](const k8s::Field& annotated) {
    upgraded["behavior"] = withApiFieldNames(annotated);
    validateHpaSpec(upgraded);
  });
  validateHpaSpec(upgraded);
  return upgraded;
}

}  // namespace rollscale
