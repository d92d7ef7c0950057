#include "cli/tune/settings.h"

#include <cmath>

#include <fmt/ranges.h>

#include "cli/time_axis.h"
#include "reconciler/autoscaler/reasons.h"
#include "reconciler/records/api_enums.h"

namespace rollscale::cli {
namespace {

using autoscaling::Rules;

boost::json::object& sectionOf(boost::json::object& parent, std::string_view key) {
  boost::json::value& section = parent[key];
  return section.is_object() ? section.get_object() : section.emplace_object();
}

void scaleTarget(const autoscaling::Metric& metric, double factor, boost::json::object& written) {
  boost::json::object& target = sectionOf(sectionOf(written, fieldOf(metric.source)), "target");
  const double scaled = std::clamp(factor * autoscaling::real(metric.target), 1.0, 1e18);
  if (metric.type == autoscaling::TargetType::Utilization) {
    target["averageUtilization"] = autoscaling::toCount(std::round(scaled));
    return;
  }
  // Three digits are enough to read and to choose by.
  const double unit = std::pow(10, std::max(std::floor(std::log10(scaled)) - 2, 0.0));
  target["averageValue"] = k8s::formatQuantity(std::llround(std::round(scaled / unit) * unit));
}

// A direction that is turned off stays so.
void setRules(int windowSeconds, const Pace& pace, boost::json::object& rules) {
  if (rules.contains("selectPolicy") && rules["selectPolicy"] == "Disabled") return;
  rules["stabilizationWindowSeconds"] = windowSeconds;
  if (pace.percent == 0) return;
  rules.erase("selectPolicy");
  boost::json::array& policies = rules["policies"].emplace_array();
  for (const auto& [type, value] : {std::pair("Percent", pace.percent), {"Pods", pace.pods}}) {
    if (value > 0)
      policies.push_back(
          boost::json::object{{"type", type}, {"value", value}, {"periodSeconds", pace.periodSeconds}});
  }
}

std::string describeRules(const Rules& rules, const Rules& usual) {
  if (rules.select == Rules::Select::Disabled) return "never";
  const auto describeRates = [](const Rules& of) {
    Lines rates;
    for (const autoscaling::Rate& rate : of.rates)
      rates.push_back(fmt::format("{}{}/{}", rate.value,
                                  rate.unit == autoscaling::Rate::Unit::Pods ? "" : "%",
                                  formatElapsed(rate.period)));
    return fmt::format("{}", fmt::join(rates, of.select == Rules::Select::Max ? " or " : " and "));
  };
  const std::string window =
      rules.window == Duration::zero() ? "at once" : "after " + formatElapsed(rules.window);
  return describeRates(rules) == describeRates(usual) ? window : window + ", " + describeRates(rules);
}

}  // namespace

std::size_t metricToTune(const autoscaling::Policy& policy) {
  const auto cpu = std::ranges::find_if(policy.metrics, &autoscaling::Metric::measuresCpu);
  if (cpu != policy.metrics.end()) return static_cast<std::size_t>(cpu - policy.metrics.begin());
  if (const std::optional<std::size_t> other = forecast::metricToForecast(policy)) return *other;
  throw k8s::InputError("it scales on memory alone, which does not follow the load");
}

boost::json::value withSettings(boost::json::value object, const autoscaling::Policy& policy, double headroom,
                                const Settings& settings) {
  boost::json::object& spec = object.at("spec").as_object();
  if (k8s::Field(object)["spec"]["metrics"].items().empty()) {
    spec["metrics"].emplace_array().push_back(boost::json::object{
        {"type", "Resource"},
        {"resource", {{"name", "cpu"}, {"target", {{"type", "Utilization"}, {"averageUtilization", 0}}}}}});
  }
  const std::size_t tuned = metricToTune(policy);
  scaleTarget(policy.metrics[tuned], headroom * settings.targetPercent / 100,
              spec["metrics"].at(tuned).as_object());
  spec["minReplicas"] = settings.minReplicas;
  const auto at = [](const auto& list, int position) { return list.at(static_cast<std::size_t>(position)); };
  boost::json::object& behavior = sectionOf(spec, "behavior");
  setRules(at(kUpWindowSeconds, settings.upWindow), at(kUpPaces, settings.upPace),
           sectionOf(behavior, "scaleUp"));
  setRules(at(kDownWindowSeconds, settings.downWindow), at(kDownPaces, settings.downPace),
           sectionOf(behavior, "scaleDown"));
  return object;
}

Lines describeSettings(const boost::json::value& autoscaler) {
  const autoscaling::Policy policy = decodeAutoscaler(k8s::Field(autoscaler)).policy;
  const autoscaling::Metric& metric = policy.metrics.at(metricToTune(policy));
  const autoscaling::Behavior usual;
  const autoscaling::Behavior behavior = policy.behavior.value_or(usual);
  return {formatLevel(metric, metric.target), std::to_string(policy.minReplicas),
          describeRules(behavior.up, usual.up), describeRules(behavior.down, usual.down)};
}

}  // namespace rollscale::cli
