#pragma once

#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "k8sclient/objects/object.h"
#include "strategies/units.h"

// The objects that the tests' scenes are made of. Each pod has one container, app, which requests 100m and
// 100Mi.
namespace rollscale::testing {

// Strategies, as YAML. NAME stands for the Rollout's name.
inline constexpr const char* kBlueGreen =
    "blueGreen: {activeService: NAME-main, previewService: NAME-next, autoPromotionEnabled: false, "
    "scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1}";
inline constexpr const char* kCanary =
    "canary: {steps: [{setWeight: 20}, {pause: {}}, {setWeight: 60}, {pause: {}}]}";

std::string podTemplateYaml(const std::string& name, const std::string& image);
// The Services NAME-main and NAME-next, then the Rollout.
std::vector<boost::json::value> rolloutObjects(const k8s::Key& key, Count replicas,
                                               const std::string& strategy);
boost::json::value deploymentObject(const k8s::Key& key, Count replicas);
// `kind` is Autoscaler or HorizontalPodAutoscaler, and `spec` holds further fields. The target has the same
// name.
boost::json::value autoscalerObject(const std::string& kind, const k8s::Key& key,
                                    const std::string& targetKind, const std::string& spec);
// One Prometheus metric, for a list of metrics. `more` holds further fields.
std::string queryYaml(const std::string& query, const std::string& per, const std::string& average,
                      const std::string& more = "server: main");
std::string utilizationYaml(const std::string& resource, int percent);

}  // namespace rollscale::testing
