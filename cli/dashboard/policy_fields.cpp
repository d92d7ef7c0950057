#include "cli/dashboard/policy_fields.h"

namespace rollscale::cli {
namespace {

using enum Control::Type;
using Place = PolicySection::Place;

PolicySection identitySection() {
  return {.legend = "Policy",
          .fields = {{{"namespace", "Namespace"}, {"metadata", "namespace"}, "a"},
                     {{"name", "Name"}, {"metadata", "name"}, "a"}}};
}

PolicySection workloadSection() {
  return {.legend = "Workload and pod range",
          .fields = {{{"kind", "Kind", Text, "", {"Rollout", "Deployment", "StatefulSet"}},
                      {"spec", "scaleTargetRef", "kind"},
                      "Rollout"},
                     {{"target", "Workload name"}, {"spec", "scaleTargetRef", "name"}, "a"},
                     {{"min", "Fewest pods", Whole, "1"}, {"spec", "minReplicas"}},
                     {{"max", "Most pods", Whole}, {"spec", "maxReplicas"}, "2147483647"},
                     {{"calculation", "Calculation", Text, "default", {"", "RolloutAware", "Kubernetes"}},
                      {"spec", "calculation"}},
                     {{"dryRun", "Only observe", Flag, "no", {"", "true"}}, {"spec", "dryRun"}}}};
}

PolicySection utilizationSection(const std::string& resource, const std::string& label) {
  boost::json::object source{{"name", resource}};
  return {.legend = "Targets",
          .fields = {{{resource, label + ", % of request", Whole},
                      {"resource", "target", "averageUtilization"},
                      "80"}},
          .place = Place::Metric,
          .metric = {{"type", "Resource"}, {"resource", std::move(source)}},
          .targetTypePath = {"resource", "target", "type"},
          .targetType = [](const FormValues&) -> std::string_view { return "Utilization"; },
          .isKnownByFirstField = true};
}

PolicySection toleranceSection() {
  return {.legend = "Targets",
          .fields = {{{"scaleUpTolerance", "Tolerance above", Text, "0.1"},
                      {"spec", "behavior", "scaleUp", "tolerance"}},
                     {{"scaleDownTolerance", "Tolerance below", Text, "0.1"},
                      {"spec", "behavior", "scaleDown", "tolerance"}}},
          .noteKey = "otherMetrics"};
}

PolicySection querySection() {
  return {.legend = "A Prometheus query",
          .fold = "Other metrics",
          .fields = {{{"server", "Server"}, {"prometheus", "server"}, "a"},
                     {{"query", "Query", Paragraph}, {"prometheus", "query"}, "a"},
                     {{"per", "One figure for each", Text, "default", {"", "Pod", "Revision", "Workload"}},
                      {"prometheus", "per"},
                      "Workload"},
                     {{"window", "Window", Text, "its range, or 1m"}, {"prometheus", "window"}, "1m"},
                     {{"averageValue", "Target for each pod"}, {"prometheus", "target", "averageValue"}, "1"},
                     {{"value", "Or for the figure itself"}, {"prometheus", "target", "value"}}},
          .place = Place::Metric,
          .metric = boost::json::object{{"type", "Prometheus"}},
          .targetTypePath = {"prometheus", "target", "type"},
          .targetType = [](const FormValues& values) -> std::string_view {
            return valueOf(values, "value").empty() ? "AverageValue" : "Value";
          }};
}

PolicySection lenderSection() {
  return {
      .legend = "Or metrics and range from",
      .fold = "Other metrics",
      .fields = {
          {{"lenderKind", "Kind of object", Text, "none", {"", "ScaledObject", "HorizontalPodAutoscaler"}},
           {"spec", "metricsFrom", "kind"}},
          {{"lenderName", "Its name"}, {"spec", "metricsFrom", "name"}}}};
}

PolicySection ruleSection(const std::string& direction, std::string legend, std::string usualWindow) {
  const auto at = [&](JsonPath rest) {
    rest.insert(rest.begin(), {"spec", "behavior", direction});
    return rest;
  };
  return {.legend = std::move(legend),
          .fold = "Behaviour",
          .fields = {
              {{direction + "Window", "Window, seconds", Whole, std::move(usualWindow)},
               at({"stabilizationWindowSeconds"})},
              {{direction + "Value", "Step", Whole}, at({"policies", "0", "value"}), "1"},
              {{direction + "Type", "Step unit", Text, "none", {"", "Pods", "Percent"}},
               at({"policies", "0", "type"}),
               "Pods"},
              {{direction + "Period", "Per, seconds", Whole}, at({"policies", "0", "periodSeconds"}), "15"},
              {{direction + "Select", "Among steps", Text, "default", {"", "Max", "Min", "Disabled"}},
               at({"selectPolicy"})}}};
}

PolicySection scheduleSection(std::size_t row, bool isSpare) {
  const auto key = [&](std::string_view field) { return scheduleKey(row, field); };
  return {.legend = isSpare ? "A new schedule" : fmt::format("Schedule {}", row + 1),
          .fold = "Schedules",
          .fields = {{{key("Name"), "Name"}, {"name"}, key("")},
                     {{key("Start"), "Start", Text, "30 8 * * 1-5"}, {"start"}, "1 2 3 4 *"},
                     {{key("End"), "End", Text, "or 2027-11-29T00:00"}, {"end"}, "2 2 3 4 *"},
                     {{key("Zone"), "Time zone", Text, "UTC"}, {"timeZone"}, "UTC"},
                     {{key("Min"), "Fewest pods", Whole}, {"minReplicas"}, "1"},
                     {{key("Max"), "Most pods", Whole}, {"maxReplicas"}, "2147483647"}},
          .place = Place::Schedule,
          .row = row};
}

PolicySection fallbackSection() {
  return {.legend = "While metrics fail, and at 0",
          .fold = "Fallback and sleep",
          .fields = {
              {{"fallbackReplicas", "Fall back to at least", Whole}, {"spec", "fallback", "replicas"}, "1"},
              {{"fallbackAfter", "After failing for", Text, "2m"}, {"spec", "fallback", "after"}, "2m"},
              {{"idleAfter", "Sleep when idle for", Text, "5m"}, {"spec", "idleAfter"}}}};
}

}  // namespace

std::string scheduleKey(std::size_t row, std::string_view field) {
  return fmt::format("schedule{}{}", row, field);
}

std::vector<PolicySection> policySections(std::size_t schedules) {
  std::vector<PolicySection> sections{identitySection(),
                                      workloadSection(),
                                      utilizationSection("cpu", "CPU"),
                                      utilizationSection("memory", "Memory"),
                                      toleranceSection(),
                                      querySection(),
                                      lenderSection(),
                                      ruleSection("scaleUp", "Scaling up", "0"),
                                      ruleSection("scaleDown", "Scaling down", "300")};
  for (std::size_t row = 0; row <= schedules; ++row)
    sections.push_back(scheduleSection(row, row == schedules));
  sections.push_back(fallbackSection());
  sections.push_back(
      {.legend = "Ahead of recurring load",
       .fold = "Forecast",
       .fields = {{{"forecast", "Forecast", Text, "default", {"", "Disabled", "Observe", "Act"}},
                   {"spec", "forecast"}}}});
  return sections;
}

}  // namespace rollscale::cli
