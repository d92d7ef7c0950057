#include "cli/dashboard/policy_errors.h"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "k8sclient/objects/parsed_json.h"
#include "reconciler/records/autoscaler_record.h"

namespace rollscale::cli {
namespace {

constexpr std::size_t kLongestNamespace = 63;
constexpr std::size_t kLongestName = 253;

std::string inTheFormsWords(std::string cause) {
  for (const auto& [api, form] :
       {std::pair("needs exactly one of value and averageValue", "give one of the two targets"),
        {"needs minReplicas, maxReplicas or both", "give the fewest pods, the most, or both"},
        {"cannot be given together with metrics or pools",
         "this takes the place of targets, queries and pools, so empty those"},
        {"with metricsFrom", "with metrics from another object"},
        {"minReplicas", "the fewest pods"},
        {"maxReplicas", "the most pods"},
        {"with the fewest pods", "with fewest pods"},
        {"pools' the", "pools'"},
        {"expected a quantity such as 250m, 2 or 64Mi", "expected a number"},
        {"from 0 to 2147483647", "of at least 0"},
        {"from 1 to 2147483647", "of at least 1"}})
    boost::replace_all(cause, api, form);
  if (cause.starts_with("is ") || cause.starts_with("may ") || cause.starts_with("must "))
    cause.insert(0, "this ");
  return boost::to_upper_copy(cause.substr(0, 1)) + cause.substr(std::min<std::size_t>(cause.size(), 1)) +
         ".";
}

std::string textOf(const JsonPath& path) {
  k8s::FieldPath steps;
  for (const std::string& step : path) {
    if (const std::optional<std::int64_t> position = parseWhole(step)) {
      steps.emplace_back(static_cast<std::size_t>(*position));
    } else {
      steps.emplace_back(step);
    }
  }
  return k8s::formatPath(steps);
}

struct Culprit {
  PolicySection section;
  PolicyField field;
};

// The field at that path. Of several below it, the first that the complaint names.
std::optional<Culprit> findCulprit(const std::string& path, const std::string& cause,
                                   const FormValues& values, const boost::json::value& autoscaler) {
  std::optional<Culprit> first;
  for (const PolicySection& section : sectionsFor(values)) {
    const std::optional<JsonPath> root = rootOf(section, autoscaler);
    for (const PolicyField& field : root ? section.fields : std::vector<PolicyField>()) {
      JsonPath whole = *root;
      whole.insert(whole.end(), field.path.begin(), field.path.end());
      const std::string own = textOf(whole);
      if (own != path && (!own.starts_with(path + ".") || path == "spec")) continue;
      if (own == path || cause.find(field.path.back()) != std::string::npos) return Culprit{section, field};
      if (!first) first = {section, field};
    }
  }
  return first;
}

void checkName(const std::string& key, std::string_view marks, std::size_t longest, FormValues& values,
               FormErrors& errors) {
  const std::string& name = values[key];
  const auto isPlain = [](char each) { return (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9'); };
  if (!name.empty() && name.size() <= longest && isPlain(name.front()) && isPlain(name.back()) &&
      std::ranges::all_of(
          name, [&](char each) { return isPlain(each) || marks.find(each) != std::string_view::npos; }))
    return;
  errors[key] =
      name.empty()
          ? "This is required."
          : fmt::format("Use up to {} small letters and digits, with hyphens between them.", longest);
  values[key] = "a";
}

std::optional<k8s::FieldError> firstFaultIn(const boost::json::value& autoscaler) try {
  const AutoscalerRecord record = decodeAutoscaler(k8s::Field(autoscaler));
  if (record.fault) return *record.fault;
  const auto schedule = std::ranges::find(record.ignored, "InvalidSchedule", &IgnoredSetting::reason);
  return schedule == record.ignored.end() ? std::nullopt : std::optional(schedule->error);
} catch (const k8s::FieldError& error) {
  return error;
}

}  // namespace

// The decoder stops at its first fault. So each field that it refuses is given a stand-in, and if that does
// not help, so is its whole section.
FormErrors checkPolicyForm(FormValues values, const boost::json::value& autoscaler) {
  FormErrors errors;
  checkName("namespace", "-", kLongestNamespace, values, errors);
  checkName("name", "-.", kLongestName, values, errors);
  if (values["cpu"].empty() && !valueOf(formOf(applyForm(values, autoscaler)), "cpu").empty())
    errors["cpu"] = "Give a target here, or some other metric.";
  if (!values["cpu"].empty() && !values["lenderKind"].empty()) {
    errors["cpu"] = "Empty this, since the metrics come from another object.";
    values["cpu"].clear();
  }
  std::map<std::string, int> attempts;
  for (;;) {
    const boost::json::value applied = applyForm(values, autoscaler);
    const std::optional<k8s::FieldError> fault = firstFaultIn(applied);
    if (!fault) return errors;
    const std::optional<Culprit> culprit =
        findCulprit(k8s::formatPath(fault->path()), fault->cause(), values, applied);
    if (!culprit) {
      errors[""] = fmt::format("It does not fit a setting that this form does not show: {}.", fault->what());
      return errors;
    }
    const std::string& key = culprit->field.control.key;
    if (attempts.try_emplace(key, 0).second) errors.try_emplace(key, inTheFormsWords(fault->cause()));
    if (++attempts[key] > 2) return errors;
    for (const PolicyField& field :
         attempts[key] == 1 ? std::vector{culprit->field} : culprit->section.fields) {
      values[field.control.key] = field.standIn;
      if (attempts[key] > 1) attempts.try_emplace(field.control.key, 0);
    }
  }
}

FormErrors errorsInRefusal(const k8s::Response& reply, const FormValues& values,
                           const boost::json::value& written) {
  FormErrors errors;
  try {
    const k8s::ParsedJson status(reply.body);
    if (status["reason"].text() == "AlreadyExists")
      errors["name"] = "There is already a policy of this name.";
    if (reply.notFound() && status["details"]["kind"].text() == "namespaces")
      errors["namespace"] = "There is no such namespace.";
    for (const k8s::Field& cause : status["details"]["causes"].items()) {
      const std::string message = cause["message"].text();
      if (const auto culprit = findCulprit(cause["field"].text(), message, values, written))
        errors[culprit->field.control.key] = "The cluster refuses this: " + message;
    }
  } catch (const k8s::InputError&) {
    errors.clear();
  }
  const std::string outcome =
      reply.mayHaveLanded() ? "It is not known whether it was saved." : "Nothing was saved.";
  errors.emplace("", errors.empty() ? outcome + " " + reply.problem() : outcome);
  return errors;
}

}  // namespace rollscale::cli
