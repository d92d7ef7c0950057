#include "cli/dashboard/form.h"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/trim.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

#include "k8sclient/api/resource.h"

namespace rollscale::cli {
namespace {

Html renderOptions(const Control& control, const std::string& current) {
  std::vector<std::string> choices = control.choices;
  if (std::ranges::count(choices, current) == 0 && !current.empty()) choices.push_back(current);
  Html options;
  for (const std::string& choice : choices) {
    const std::string name = control.type == Control::Type::Flag && choice == "true" ? "yes" : choice;
    options += html(R"(<option value="{}"{}>{}</option>)", choice, choice == current ? " selected" : "",
                    choice.empty() ? control.hint : name);
  }
  return options;
}

Html elementFor(const Control& control, const std::string& current, const Html& attributes) {
  if (!control.choices.empty())
    return html(R"(<select name="{}"{}>{}</select>)", control.key, attributes,
                renderOptions(control, current));
  if (control.type == Control::Type::Paragraph)
    return html(R"(<textarea name="{}" rows="2"{}>{}</textarea>)", control.key, attributes, current);
  return html(R"(<input name="{}" value="{}" placeholder="{}"{}>)", control.key, current, control.hint,
              attributes);
}

// A browser would refuse to send a number input that it finds wrong, and show only the first such fault.
Html renderControl(const Control& control, const std::string& current, const std::string& error) {
  Html attributes;
  if (!error.empty()) attributes = html(R"( aria-invalid="true" aria-describedby="{}-error")", control.key);
  if (control.type == Control::Type::Whole) attributes += html(R"( inputmode="numeric")");
  if (control.type == Control::Type::ReadOnly) attributes += html(" readonly");
  const bool isWide = control.type == Control::Type::LongText || control.type == Control::Type::Paragraph;
  return html(
      R"(<div class="field{}"><label>{}{}</label>{}</div>)", isWide ? " wide" : "", control.label,
      elementFor(control, current, attributes),
      error.empty() ? Html() : html(R"(<small class="bad" id="{}-error">{}</small>)", control.key, error));
}

}  // namespace

FormValues parseForm(const std::string& text) {
  std::string target = "/?";
  for (const char each : text) target += each == '+' ? "%20" : std::string(1, each);
  FormValues values;
  if (const auto url = boost::urls::parse_origin_form(target)) {
    for (const auto& parameter : url->params())
      std::erase(values[parameter.key] = boost::trim_copy(parameter.value), '\r');
  }
  return values;
}

std::string encodeForm(const FormValues& values) {
  std::string text;
  for (const auto& [key, value] : values) {
    if (!value.empty()) text += (text.empty() ? "" : "&") + key + "=" + k8s::escape(value);
  }
  return text;
}

std::string valueOf(const FormValues& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

std::optional<std::int64_t> parseWhole(const std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Html renderControls(std::span<const Control> controls, const FormValues& values, const FormErrors& errors) {
  Html fields;
  for (const Control& control : controls)
    fields += renderControl(control, valueOf(values, control.key), valueOf(errors, control.key));
  return html(R"(<div class="row">{}</div>)", fields);
}

Html summarizeErrors(const FormErrors& errors) {
  if (errors.empty()) return {};
  const std::size_t fields = errors.size() - errors.count("");
  std::string text = valueOf(errors, "");
  if (fields > 0)
    text += fields == 1 ? " One field needs mending." : fmt::format(" {} fields need mending.", fields);
  return html(R"(<p class="notice" role="alert" tabindex="-1">{}</p>)", text);
}

}  // namespace rollscale::cli
