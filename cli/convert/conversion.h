#pragma once

#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "k8sclient/manifests/manifest.h"

namespace rollscale::cli {

struct Conversion {
  std::vector<boost::json::value> objects;
  std::vector<std::string> notes;    // what was lost or assumed
  std::vector<std::string> leftOut;  // the autoscalers that must stay as they are, and why
};

// What becomes of the objects that are converted.
enum class Original : std::uint8_t {
  Suitable,  // an HPA is replaced, and a ScaledObject is kept
  Kept,      // as its Autoscaler's metricsFrom
  Replaced
};

// Both throw InputError rather than drop something that affects scaling without a word.
Conversion toAutoscalers(const std::vector<k8s::Manifest>& files, Original original = Original::Suitable);
Conversion toHpas(const std::vector<k8s::Manifest>& files);

// An object's metadata as it would stand in Git.
boost::json::object portableMetadata(const k8s::Field& object);
boost::json::object autoscalerWith(boost::json::object metadata, boost::json::object spec);

}  // namespace rollscale::cli
