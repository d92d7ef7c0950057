#include "k8sclient/objects/selector.h"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/objects/enums.h"

namespace rollscale::k8s {

BOOST_DESCRIBE_ENUM(Requirement::Operator, In, NotIn, Exists, DoesNotExist)

namespace {

using Test = Requirement::Operator;

bool isLabelCharacter(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 ||
         std::string_view("-_./").find(each) != std::string_view::npos;
}

// Anything else would change meaning when the selector is written as text.
std::string labelText(const Field& field, std::string text) {
  if (!std::ranges::all_of(text, isLabelCharacter)) field.fail("labels hold only letters, digits and -_./");
  return text;
}

bool isLabelName(std::string_view text) {
  constexpr std::size_t kLongest = 63;
  const auto isAlphanumeric = [](char each) { return std::isalnum(static_cast<unsigned char>(each)) != 0; };
  return !text.empty() && text.size() <= kLongest && isAlphanumeric(text.front()) &&
         isAlphanumeric(text.back()) && text.find('/') == std::string_view::npos;
}

bool isDnsName(const std::string& text) {
  constexpr std::size_t kLongest = 253;
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of("."));
  return text.size() <= kLongest && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && part.front() != '-' && part.back() != '-' &&
                  boost::all(part, boost::is_lower() || boost::is_digit() || boost::is_any_of("-"));
         });
}

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : whole_(text), rest_(text) {}

  Selector parse() {
    Selector selector;
    skipSpaces();
    if (rest_.empty()) return selector;
    selector.add(requirement());
    while (take(",")) selector.add(requirement());
    if (!rest_.empty()) fail("a comma");
    return selector;
  }

 private:
  Requirement requirement() {
    const bool negated = take("!");
    const std::string key = word();
    if (key.empty()) fail("a label name");
    if (negated) return {.key = key, .test = Test::DoesNotExist};
    if (take("!=")) return {.key = key, .test = Test::NotIn, .values = {word()}};
    if (take("==") || take("=")) return {.key = key, .values = {word()}};
    if (take("notin")) return {.key = key, .test = Test::NotIn, .values = list()};
    if (take("in")) return {.key = key, .values = list()};
    return {.key = key, .test = Test::Exists};
  }

  std::vector<std::string> list() {
    if (!take("(")) fail("(");
    std::vector<std::string> values{word()};
    while (take(",")) values.push_back(word());
    if (!take(")")) fail(")");
    return values;
  }

  std::string word() {
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, isLabelCharacter));
    take(word);
    return word;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    skipSpaces();
    return true;
  }

  void skipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw InputError(fmt::format("selector \"{}\": expected {} at character {}", whole_, wanted,
                                 whole_.size() - rest_.size() + 1));
  }

  std::string_view whole_;
  std::string_view rest_;
};

std::string formatRequirement(const Requirement& requirement) {
  const auto& [key, test, values] = requirement;
  if (test == Test::Exists) return key;
  if (test == Test::DoesNotExist) return "!" + key;
  if (test == Test::In && values.size() == 1) return key + "=" + values[0];
  return fmt::format("{} {} ({})", key, test == Test::In ? "in" : "notin", fmt::join(values, ","));
}

}  // namespace

Labels decodeLabels(const Field& mapping) {
  Labels labels;
  for (const auto& [key, value] : mapping.members()) labels.emplace_back(key, value.text());
  std::ranges::sort(labels);
  return labels;
}

const std::string* findLabel(const Labels& labels, std::string_view key) {
  const auto found = std::ranges::find(labels, key, &Labels::value_type::first);
  return found == labels.end() ? nullptr : &found->second;
}

Selector Selector::parse(std::string_view text) {
  return SelectorParser(text).parse();
}

Selector Selector::decode(const Field& selector) {
  selector.allowOnly({"matchLabels", "matchExpressions"});
  Selector result;
  for (const auto& [key, value] : selector["matchLabels"].members()) {
    result.require(labelText(value, std::string(key)), labelText(value, value.text()));
  }
  for (const Field& expression : selector["matchExpressions"].items()) {
    expression.allowOnly({"key", "operator", "values"});
    Requirement requirement{.key = labelText(expression["key"], expression["key"].required().text()),
                            .test = decodeEnum<Test>(expression["operator"])};
    for (const Field& value : expression["values"].items())
      requirement.values.push_back(labelText(value, value.text()));
    if ((requirement.test == Test::In || requirement.test == Test::NotIn) == requirement.values.empty()) {
      expression["values"].fail("In and NotIn need values, and the other operators take none");
    }
    result.add(std::move(requirement));
  }
  return result;
}

void Selector::add(Requirement requirement) {
  std::ranges::sort(requirement.values);
  const auto place = std::ranges::lower_bound(requirements_, requirement);
  if (place == requirements_.end() || *place != requirement)
    requirements_.insert(place, std::move(requirement));
}

void Selector::require(std::string_view key, std::string value) {
  add({.key = std::string(key), .values = {std::move(value)}});
}

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& requirement) {
    const std::string* value = findLabel(labels, requirement.key);
    const bool found =
        value && (requirement.values.empty() || std::ranges::binary_search(requirement.values, *value));
    return found == (requirement.test == Test::In || requirement.test == Test::Exists);
  });
}

std::string Selector::problem() const {
  for (const auto& [key, test, values] : requirements_) {
    const std::size_t name = key.find('/') + 1;
    if (!isLabelName(key.substr(name)) || (name > 0 && !isDnsName(key.substr(0, name - 1))))
      return fmt::format("the selector's \"{}\" is not a valid label name", key);
    for (const std::string& value : values) {
      if (!value.empty() && !isLabelName(value))
        return fmt::format("the selector's \"{}\" is not a valid label value", value);
    }
  }
  return {};
}

std::string Selector::text() const {
  std::string text;
  for (const Requirement& requirement : requirements_)
    text += (text.empty() ? "" : ",") + formatRequirement(requirement);
  return text;
}

}  // namespace rollscale::k8s
