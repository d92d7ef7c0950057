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

// Both throw InputError rather than drop something that affects scaling without a word.
Conversion toAutoscalers(const std::vector<k8s::Manifest>& files);
Conversion toHpas(const std::vector<k8s::Manifest>& files);

// An object's metadata as it would stand in Git.
boost::json::object portableMetadata(const k8s::Field& object);
boost::json::object autoscalerWith(boost::json::object metadata, boost::json::object spec);

}  // namespace rollscale::cli
