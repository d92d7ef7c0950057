#include <boost/json/value.hpp>

#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/output.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "reconciler/names.h"
#include "simulator/scenario/scenario_format.h"

namespace rollscale::cli {
namespace {

// A CRD prunes unknown fields and has extensions of its own, where an editor needs plain JSON Schema.
void makePlain(boost::json::value& node) {
  boost::json::object plain;
  for (auto& member : node.as_object()) {
    if (!member.key().starts_with("x-kubernetes-") && member.key() != "format")
      plain[member.key()] = std::move(member.value());
  }
  if (plain.contains("pattern") && !plain.contains("type")) plain["type"] = {"string", "number"};
  if (plain.contains("exclusiveMinimum")) {
    plain["exclusiveMinimum"] = plain.at("minimum");
    plain.erase("minimum");
  }
  if (boost::json::value* items = plain.if_contains("items")) makePlain(*items);
  if (boost::json::value* properties = plain.if_contains("properties")) {
    for (auto& property : properties->as_object()) makePlain(property.value());
    plain["additionalProperties"] = false;
  }
  node = std::move(plain);
}

boost::json::object autoscalerSchema() {
  boost::json::value schema =
      k8s::parseYaml(kAutoscalerCrd).at(0).at_pointer("/spec/versions/0/schema/openAPIV3Schema");
  makePlain(schema);
  schema.at("required") = {"apiVersion", "kind", "metadata", "spec"};
  schema.at("properties").at("apiVersion").as_object()["const"] = names::autoscalers().apiVersion;
  schema.at("properties").at("kind").as_object()["const"] = "Autoscaler";
  return std::move(schema.as_object());
}

}  // namespace

void printSchema(const std::string& format) {
  boost::json::object schema{{"$schema", "http://json-schema.org/draft-07/schema#"}};
  for (const auto& member : format == "autoscaler" ? autoscalerSchema() : sim::scenarioSchema())
    schema[member.key()] = member.value();
  print(formatJson(schema));
}

}  // namespace rollscale::cli
