#include "cli/dashboard/policy_form.h"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {
namespace {

using boost::json::value;
using Place = PolicySection::Place;

// One more than an Autoscaler may have, so that the limit is named.
constexpr std::size_t kMostScheduleRows = 51;
constexpr std::array kScheduleFields{"Name", "Start", "End", "Zone", "Min", "Max"};

std::string readAt(const value& root, const JsonPath& path) {
  std::string pointer;
  for (const std::string& step : path) pointer += "/" + step;
  boost::system::error_code absent;
  const value* found = root.find_pointer(pointer, absent);
  if (!found || *found == false) return {};
  std::string text =
      found->is_double() ? fmt::format("{:.15g}", found->get_double()) : k8s::Field(*found).text();
  std::erase(text, '\r');
  return boost::trim_copy(text);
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

// Text that is no number stays text, for the decoder to refuse.
value typed(const Control& control, const std::string& text) {
  if (text.empty()) return nullptr;
  if (control.type == Control::Type::Flag) return true;
  const std::optional<std::int64_t> whole =
      control.type == Control::Type::Whole ? parseWhole(text) : std::nullopt;
  return whole ? value(*whole) : value(text);
}

bool includes(const value& whole, const value& part) {
  if (!part.is_object() || !whole.is_object()) return whole == part;
  return std::ranges::all_of(part.get_object(), [&](const auto& member) {
    const value* found = whole.get_object().if_contains(member.key());
    return found && includes(*found, member.value());
  });
}

// The operator goes by which of a target's fields is there, whatever its type says.
bool isShownBy(const PolicySection& section, const value& metric) {
  return includes(metric, section.metric) &&
         (!section.isKnownByFirstField || !readAt(metric, section.fields[0].path).empty());
}

boost::json::array listIn(const value& autoscaler, std::string_view name) {
  const k8s::Field list = k8s::Field(autoscaler)["spec"][name];
  return list.items().empty() ? boost::json::array() : list.json().get_array();
}

bool needsMetrics(const value& autoscaler) {
  const k8s::Field spec = k8s::Field(autoscaler)["spec"];
  const std::vector<k8s::Field> pools = spec["pools"].items();
  return !spec["metricsFrom"] && (pools.empty() || !pools[0]["thresholds"]);
}

// With no metrics, metricsFrom or thresholds, an Autoscaler aims for 80% CPU.
value withMetricsSpelledOut(value autoscaler) {
  if (!listIn(autoscaler, "metrics").empty() || !needsMetrics(autoscaler)) return autoscaler;
  const value cpu{
      {"type", "Resource"},
      {"resource", {{"name", "cpu"}, {"target", {{"type", "Utilization"}, {"averageUtilization", 80}}}}}};
  writeAt(autoscaler, JsonPath{"spec", "metrics"}, boost::json::array(1, cpu));
  return autoscaler;
}

bool isEmpty(const PolicySection& section, const FormValues& values) {
  return std::ranges::all_of(
      section.fields, [&](const PolicyField& field) { return valueOf(values, field.control.key).empty(); });
}

bool differs(const PolicySection& section, const FormValues& wanted, const FormValues& shown) {
  return std::ranges::any_of(section.fields, [&](const PolicyField& field) {
    return valueOf(wanted, field.control.key) != valueOf(shown, field.control.key);
  });
}

void writeChanges(const PolicySection& section, const FormValues& wanted, const FormValues& shown,
                  value& root) {
  for (const PolicyField& field : section.fields) {
    const std::string text = valueOf(wanted, field.control.key);
    if (text != valueOf(shown, field.control.key)) writeAt(root, field.path, typed(field.control, text));
  }
}

void applyMetric(const PolicySection& section, const FormValues& wanted, const FormValues& shown,
                 boost::json::array& metrics) {
  value* metric = std::ranges::find_if(metrics, [&](const value& each) { return isShownBy(section, each); });
  if (metric == metrics.end()) metric = &metrics.emplace_back(section.metric);
  writeChanges(section, wanted, shown, *metric);
  writeAt(*metric, section.targetTypePath, boost::json::string_view(section.targetType(wanted)));
  if (isEmpty(section, wanted)) metrics.erase(metric);
}

bool hasSchedule(const FormValues& values, std::size_t row) {
  return std::ranges::any_of(
      kScheduleFields, [&](const char* field) { return !valueOf(values, scheduleKey(row, field)).empty(); });
}

}  // namespace

std::vector<PolicySection> sectionsFor(const FormValues& values) {
  std::size_t rows = kMostScheduleRows;
  while (rows > 0 && !hasSchedule(values, rows - 1)) --rows;
  return policySections(rows);
}

FormValues withoutEmptySchedules(FormValues values) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < kMostScheduleRows; ++row) {
    if (!hasSchedule(values, row)) continue;
    for (const char* field : kScheduleFields)
      values[scheduleKey(kept, field)].swap(values[scheduleKey(row, field)]);
    ++kept;
  }
  return values;
}

FormValues schedulesIn(const FormValues& values) {
  FormValues chosen = values;
  std::erase_if(chosen,
                [](const auto& each) { return !each.first.starts_with("schedule") || each.second.empty(); });
  return chosen;
}

std::string describeOtherMetrics(const value& autoscaler) {
  std::ptrdiff_t others = std::ssize(listIn(autoscaler, "metrics"));
  for (const PolicySection& section : policySections(0))
    others -= section.place == Place::Metric && rootOf(section, autoscaler) ? 1 : 0;
  if (others == 0) return {};
  return fmt::format(
      "It also scales on {}, which the preview shows. The metric that asks for the most pods wins.",
      others == 1 ? "another metric" : fmt::format("{} other metrics", others));
}

std::optional<JsonPath> rootOf(const PolicySection& section, const value& autoscaler) {
  if (section.place == Place::Object) return JsonPath();
  if (section.place == Place::Schedule) return JsonPath{"spec", "schedules", std::to_string(section.row)};
  const boost::json::array metrics = listIn(autoscaler, "metrics");
  const value* found =
      std::ranges::find_if(metrics, [&](const value& each) { return isShownBy(section, each); });
  if (found == metrics.end()) return std::nullopt;
  return JsonPath{"spec", "metrics", std::to_string(found - metrics.begin())};
}

FormValues formOf(const value& autoscaler) {
  const value whole = withMetricsSpelledOut(autoscaler);
  FormValues values;
  for (const PolicySection& section : policySections(listIn(whole, "schedules").size())) {
    const std::optional<JsonPath> root = rootOf(section, whole);
    for (const PolicyField& field : root ? section.fields : std::vector<PolicyField>()) {
      JsonPath path = *root;
      path.insert(path.end(), field.path.begin(), field.path.end());
      values[field.control.key] = readAt(whole, path);
    }
  }
  return values;
}

value applyForm(const FormValues& values, value autoscaler) {
  const FormValues shown = formOf(autoscaler);
  boost::json::array metrics = listIn(withMetricsSpelledOut(autoscaler), "metrics");
  boost::json::array schedules;
  const auto replace = [&](const char* list, const boost::json::array& items) {
    writeAt(autoscaler, JsonPath{"spec", list}, items.empty() ? value() : value(items));
  };
  for (const PolicySection& section : sectionsFor(values)) {
    if (section.place == Place::Object) {
      writeChanges(section, values, shown, autoscaler);
    } else if (section.place == Place::Schedule) {
      if (!isEmpty(section, values)) writeChanges(section, values, {}, schedules.emplace_back(nullptr));
    } else if (differs(section, values, shown)) {
      applyMetric(section, values, shown, metrics);
      replace("metrics", metrics);
    }
  }
  replace("schedules", schedules);
  if (const std::string kind = valueOf(values, "kind"); kind != valueOf(shown, "kind"))
    writeAt(autoscaler, JsonPath{"spec", "scaleTargetRef", "apiVersion"},
            kind == "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1");
  return autoscaler;
}

Html renderPolicyFields(const FormValues& values, const FormErrors& errors, bool existing) {
  std::vector<PolicySection> sections = sectionsFor(values);
  for (PolicyField& field : sections[0].fields)
    field.control.type = existing ? Control::Type::ReadOnly : Control::Type::Text;
  Html all;
  Html fold;
  std::vector<Control> controls;
  bool isUsed = false;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const PolicySection& section = sections[index];
    const PolicySection* next = index + 1 < sections.size() ? &sections[index + 1] : nullptr;
    std::ranges::transform(section.fields, std::back_inserter(controls), &PolicyField::control);
    isUsed |= !isEmpty(section, values);
    if (next && next->legend == section.legend) continue;
    fold += html("<fieldset><legend>{}</legend>{}{}</fieldset>", section.legend,
                 renderControls(std::exchange(controls, {}), values, errors),
                 section.noteKey.empty() ? "" : valueOf(values, section.noteKey));
    if (next && next->fold == section.fold) continue;
    all += section.fold.empty() ? fold
                                : html("<details{}><summary>{}</summary>{}</details>", isUsed ? " open" : "",
                                       section.fold, fold);
    fold = {};
    isUsed = false;
  }
  return all;
}

}  // namespace rollscale::cli
