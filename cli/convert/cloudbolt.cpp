#include "cli/convert/cloudbolt.h"

#include <cctype>
#include <map>
#include <set>

#include <fmt/core.h>

#include "reconciler/records/autoscaler_record.h"

namespace rollscale::cli {
namespace {

// "Web Tier" becomes web-tier.
std::string objectName(std::string_view title, const k8s::Field& where, std::set<std::string>& taken) {
  constexpr std::size_t kLongestName = 63;
  std::string name;
  for (const char each : title) {
    const auto code = static_cast<unsigned char>(each);
    if (std::isalnum(code) != 0) {
      name += static_cast<char>(std::tolower(code));
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  if (name.empty() || name.size() > kLongestName)
    where.fail("needs from 1 to 63 ASCII letters or digits to become a Kubernetes name");
  if (!taken.insert(name).second) where.fail("becomes the name " + name + ", as another does; rename one");
  return name;
}

boost::json::object convertEnvironment(const k8s::Field& fields,
                                       const std::map<std::string, std::string>& poolNames) {
  fields.allowOnly(
      {"cpu_max_threshold", "cpu_min_threshold", "max_servers", "min_servers", "scale_by", "burst_into"});
  const Count least = fields["min_servers"].required().integer().value_or(0);
  boost::json::object pool{{"minReplicas", least},
                           {"maxReplicas", fields["max_servers"].required().integer(least).value_or(0)}};
  if (const k8s::Field burst = fields["burst_into"]; !burst.text().empty()) {
    if (!poolNames.contains(burst.text()))
      burst.fail("this tier has no environment named \"" + burst.text() + "\"");
    pool["burstInto"] = poolNames.at(burst.text());
  }
  // In CloudBolt 100 and 0 never trigger, but CPU against a request can pass 100%.
  boost::json::object& thresholds = pool["thresholds"].emplace_object();
  const Count ceiling = fields["cpu_max_threshold"].integer(1, 100).value_or(100);
  const Count floor = fields["cpu_min_threshold"].integer(0, ceiling - 1).value_or(0);
  if (ceiling < 100) thresholds["cpuMax"] = ceiling;
  if (floor > 0) thresholds["cpuMin"] = floor;
  thresholds["scaleBy"] = fields["scale_by"].integer(1).value_or(1);
  return pool;
}

void convertTier(const std::string& name, const k8s::Field& environments, Conversion& conversion) {
  std::set<std::string> taken;
  std::map<std::string, std::string> poolNames;
  for (const auto& [title, fields] : environments.members())
    poolNames[std::string(title)] = objectName(title, fields, taken);
  if (poolNames.empty()) environments.fail("needs at least one environment");
  boost::json::array pools;
  Count least = 0;
  Count most = 0;
  for (const auto& [title, fields] : environments.members()) {
    const std::string& poolName = poolNames.at(std::string(title));
    boost::json::object pool{{"name", poolName}};
    if (poolNames.size() > 1) pool["targetName"] = fmt::format("{}-{}", name, poolName);
    for (const auto& member : convertEnvironment(fields, poolNames)) pool[member.key()] = member.value();
    least += pool["minReplicas"].get_int64();
    most += pool["maxReplicas"].get_int64();
    pools.push_back(std::move(pool));
  }
  const boost::json::value autoscaler =
      autoscalerWith({{"name", name}},
                     {{"scaleTargetRef", {{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"name", name}}},
                      {"minReplicas", std::max<Count>(least, 1)},
                      {"maxReplicas", most},
                      {"pools", std::move(pools)}});
  if (const auto fault = decodeAutoscaler(k8s::Field(autoscaler)).fault) environments.fail(fault->what());
  conversion.objects.push_back(autoscaler);
  conversion.notes.push_back("Autoscaler " + name +
                             ": each pool is taken to be a Deployment in this cluster; check their names, "
                             "and set cluster on those that are elsewhere. " +
                             "Thresholds are now percentages of the CPU request.");
}

}  // namespace

void convertCloudBolt(const k8s::Field& config, Conversion& conversion) {
  if (config["spec"] || config["metadata"]) config["kind"].fail("is required");
  std::set<std::string> taken;
  for (const auto& [title, environments] : config.members())
    convertTier(objectName(title, environments, taken), environments, conversion);
}

}  // namespace rollscale::cli
