#include "cli/dashboard/policy_form.h"

#include <algorithm>
#include <charconv>
#include <span>

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {
namespace {

using boost::json::value;

struct Input {
  std::string key;
  std::string label;
  std::vector<std::string> path;  // below the object; "0" is a list's first item
  bool whole = false;             // a whole number
  std::vector<std::string> choices;
};

std::vector<Input> identityInputs() {
  return {{.key = "namespace", .label = "Namespace", .path = {"metadata", "namespace"}},
          {.key = "name", .label = "Name", .path = {"metadata", "name"}}};
}

std::vector<Input> workloadInputs() {
  return {{.key = "kind",
           .label = "Kind",
           .path = {"spec", "scaleTargetRef", "kind"},
           .choices = {"Rollout", "Deployment", "StatefulSet"}},
          {.key = "target", .label = "Workload name", .path = {"spec", "scaleTargetRef", "name"}},
          {.key = "min", .label = "Fewest pods", .path = {"spec", "minReplicas"}, .whole = true},
          {.key = "max", .label = "Most pods", .path = {"spec", "maxReplicas"}, .whole = true},
          {.key = "calculation",
           .label = "Calculation",
           .path = {"spec", "calculation"},
           .choices = {"", "RolloutAware", "Kubernetes"}}};
}

std::vector<Input> toleranceInputs() {
  return {{.key = "scaleUpTolerance",
           .label = "Tolerance above (0.1 if empty)",
           .path = {"spec", "behavior", "scaleUp", "tolerance"}},
          {.key = "scaleDownTolerance",
           .label = "Tolerance below (0.1 if empty)",
           .path = {"spec", "behavior", "scaleDown", "tolerance"}}};
}

std::vector<Input> ruleInputs(const std::string& direction) {
  const auto at = [&](std::vector<std::string> rest) {
    rest.insert(rest.begin(), {"spec", "behavior", direction});
    return rest;
  };
  return {
      {.key = direction + "Window",
       .label = "Window, seconds",
       .path = at({"stabilizationWindowSeconds"}),
       .whole = true},
      {.key = direction + "Value", .label = "Step", .path = at({"policies", "0", "value"}), .whole = true},
      {.key = direction + "Type",
       .label = "Step unit",
       .path = at({"policies", "0", "type"}),
       .choices = {"", "Pods", "Percent"}},
      {.key = direction + "Period",
       .label = "Per, seconds",
       .path = at({"policies", "0", "periodSeconds"}),
       .whole = true},
      {.key = direction + "Select",
       .label = "Among steps",
       .path = at({"selectPolicy"}),
       .choices = {"", "Max", "Min", "Disabled"}}};
}

std::vector<Input> allInputs() {
  std::vector<Input> all;
  for (const auto& group : {identityInputs(), workloadInputs(), toleranceInputs(), ruleInputs("scaleUp"),
                            ruleInputs("scaleDown")}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

std::string readAt(const value& root, const std::vector<std::string>& path) {
  std::string pointer;
  for (const std::string& step : path) pointer += "/" + step;
  boost::system::error_code absent;
  const value* found = root.find_pointer(pointer, absent);
  if (!found) return {};
  return found->is_double() ? fmt::format("{:.15g}", found->get_double()) : k8s::Field(*found).text();
}

// Null removes the field, and with it whatever that leaves empty.
void writeAt(value& node, std::span<const std::string> path, const value& fresh) {
  if (path.empty()) {
    node = fresh;
  } else if (path[0] == "0") {
    boost::json::array& items = node.is_array() ? node.get_array() : node.emplace_array();
    writeAt(items.empty() ? items.emplace_back(nullptr) : items[0], path.subspan(1), fresh);
    if (items[0].is_null()) items.erase(items.begin());
    if (items.empty()) node = nullptr;
  } else {
    boost::json::object& members = node.is_object() ? node.get_object() : node.emplace_object();
    writeAt(members[path[0]], path.subspan(1), fresh);
    if (members[path[0]].is_null()) members.erase(path[0]);
    if (members.empty()) node = nullptr;
  }
}

value wholeNumber(const std::string& text, const std::string& label) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw k8s::InputError(label + ": \"" + text + "\" is not a whole number");
  return number;
}

value utilizationMetric(const std::string& resource, const value& percent) {
  return {{"type", "Resource"},
          {"resource",
           {{"name", resource}, {"target", {{"type", "Utilization"}, {"averageUtilization", percent}}}}}};
}

// With no metrics, metricsFrom or thresholds, an Autoscaler aims for 80% CPU.
boost::json::array metricsOf(const value& autoscaler) {
  const k8s::Field spec = k8s::Field(autoscaler)["spec"];
  if (!spec["metrics"].items().empty()) return spec["metrics"].json().get_array();
  const std::vector<k8s::Field> pools = spec["pools"].items();
  return spec["metricsFrom"] || (!pools.empty() && pools[0]["thresholds"])
             ? boost::json::array()
             : boost::json::array(1, utilizationMetric("cpu", 80));
}

value* findUtilization(boost::json::array& metrics, const std::string& resource) {
  return std::ranges::find_if(metrics, [&](const value& metric) {
    return readAt(metric, {"resource", "name"}) == resource &&
           !readAt(metric, {"resource", "target", "averageUtilization"}).empty();
  });
}

void applyMetrics(FormValues& wanted, FormValues& shown, value& autoscaler) {
  if (wanted["cpu"] == shown["cpu"] && wanted["memory"] == shown["memory"]) return;
  boost::json::array metrics = metricsOf(autoscaler);
  for (const std::string resource : {"cpu", "memory"}) {
    value* place = findUtilization(metrics, resource);
    if (place != metrics.end()) place = metrics.erase(place);
    if (!wanted[resource].empty())
      metrics.insert(place, utilizationMetric(resource, wholeNumber(wanted[resource], resource)));
  }
  if (metrics.empty()) throw k8s::InputError("Give a target for CPU, for memory, or for both");
  autoscaler.at("spec").as_object()["metrics"] = std::move(metrics);
}

Html renderInput(const Input& input, const std::string& current, bool readOnly = false) {
  if (input.choices.empty()) {
    return html(R"(<label>{}<input name="{}" value="{}"{}{}></label>)", input.label, input.key, current,
                Html{input.whole ? R"( type="number" min="0")" : ""}, Html{readOnly ? " readonly" : ""});
  }
  std::vector<std::string> choices = input.choices;
  if (std::ranges::find(choices, current) == choices.end() && !current.empty()) choices.push_back(current);
  Html options;
  for (const std::string& choice : choices) {
    options += html(R"(<option value="{}"{}>{}</option>)", choice, Html{choice == current ? " selected" : ""},
                    choice.empty() ? "(default)" : choice);
  }
  return html(R"(<label>{}<select name="{}">{}</select></label>)", input.label, input.key, options);
}

}  // namespace

FormValues formOf(const value& autoscaler) {
  FormValues values;
  for (const Input& input : allInputs()) values[input.key] = readAt(autoscaler, input.path);
  boost::json::array metrics = metricsOf(autoscaler);
  for (const std::string resource : {"cpu", "memory"}) {
    const value* metric = findUtilization(metrics, resource);
    values[resource] =
        metric == metrics.end() ? "" : readAt(*metric, {"resource", "target", "averageUtilization"});
  }
  bool custom = false;
  for (const char* direction : {"scaleUp", "scaleDown"}) {
    for (const Input& input : ruleInputs(direction)) custom |= !values[input.key].empty();
  }
  values["behavior"] = custom ? "custom" : "default";
  return values;
}

void applyForm(const FormValues& values, value& autoscaler) {
  FormValues shown = formOf(autoscaler);
  FormValues wanted = values;
  for (auto& [key, text] : wanted) boost::trim(text);
  for (const Input& input : allInputs()) {
    const std::string& text = wanted[input.key];
    if (text == shown[input.key]) continue;
    value fresh;
    if (!text.empty()) fresh = input.whole ? wholeNumber(text, input.label) : value(text);
    writeAt(autoscaler, input.path, fresh);
  }
  if (wanted["kind"] != shown["kind"]) {
    writeAt(autoscaler, std::vector<std::string>{"spec", "scaleTargetRef", "apiVersion"},
            wanted["kind"] == "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1");
  }
  for (const char* direction : {"scaleUp", "scaleDown"}) {
    for (const char* field : {"stabilizationWindowSeconds", "policies", "selectPolicy"}) {
      if (wanted["behavior"] != "custom" && k8s::Field(autoscaler)["spec"]["behavior"][direction][field]) {
        writeAt(autoscaler, std::vector<std::string>{"spec", "behavior", direction, field}, nullptr);
      }
    }
  }
  std::ignore = k8s::Field(autoscaler)["spec"].required();
  applyMetrics(wanted, shown, autoscaler);
}

Html renderFields(FormValues values, bool existing) {
  const auto row = [&](const std::vector<Input>& inputs, bool readOnly = false) {
    Html cells;
    for (const Input& input : inputs) cells += renderInput(input, values[input.key], readOnly);
    return html(R"(<div class="row">{}</div>)", cells);
  };
  const auto fieldset = [](std::string_view legend, const Html& content) {
    return html("<fieldset><legend>{}</legend>{}</fieldset>", legend, content);
  };
  Html fields = fieldset("Policy", row(identityInputs(), existing));
  fields += fieldset("Workload and pod range", row(workloadInputs()));
  std::vector<Input> targets{{.key = "cpu", .label = "CPU, % of the request", .whole = true},
                             {.key = "memory", .label = "Memory, % of the request", .whole = true}};
  std::ranges::copy(toleranceInputs(), std::back_inserter(targets));
  fields += fieldset("Targets", row(targets));
  Html behavior = row({{.key = "behavior", .label = "Use", .choices = {"default", "custom"}}});
  behavior += html(R"(<div id="custom">{}{}</div>)", fieldset("Scaling up", row(ruleInputs("scaleUp"))),
                   fieldset("Scaling down", row(ruleInputs("scaleDown"))));
  fields += fieldset("Behaviour", behavior);
  return fields;
}

}  // namespace rollscale::cli
