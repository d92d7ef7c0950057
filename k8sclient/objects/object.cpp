#include "k8sclient/objects/object.h"

#include <charconv>

namespace rollscale::k8s {

Meta decodeMeta(const Field& object) {
  const Field metadata = object["metadata"];
  return {.ns = Symbol(metadata["namespace"].text()),
          .name = metadata["name"].required().text(),
          .version = decodeVersion(object)};
}

Version parseVersion(std::string_view text) {
  Version version = 0;
  std::from_chars(text.begin(), text.end(), version);
  return version;
}

Version decodeVersion(const Field& object) {
  return parseVersion(object["metadata"]["resourceVersion"].text());
}

Field controllerOf(const Field& object) {
  const Field metadata = object["metadata"];
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner;
  }
  return metadata["controller"];
}

std::string replicasManager(const Field& object) {
  for (const Field& entry : object["metadata"]["managedFields"].items()) {
    if (entry["fieldsV1"]["f:spec"]["f:replicas"]) return entry["manager"].text();
  }
  return {};
}

std::string_view groupOf(std::string_view apiVersion) {
  const std::size_t slash = apiVersion.find('/');
  return slash == std::string_view::npos ? std::string_view() : apiVersion.substr(0, slash);
}

}  // namespace rollscale::k8s
