#pragma once

#include <string>

#include <boost/json/fwd.hpp>

namespace rollscale::k8s {

// One block-style document that reads back as the same value.
std::string formatYaml(const boost::json::value& document);

}  // namespace rollscale::k8s
