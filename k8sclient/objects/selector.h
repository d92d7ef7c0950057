#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "k8sclient/objects/field.h"

namespace rollscale::k8s {

using Labels = std::vector<std::pair<std::string, std::string>>;  // sorted by key

Labels decodeLabels(const Field& mapping);
const std::string* findLabel(const Labels& labels, std::string_view key);

struct Requirement {
  enum class Operator : std::uint8_t { In, NotIn, Exists, DoesNotExist };
  std::string key;
  Operator test = Operator::In;
  std::vector<std::string> values;
  auto operator<=>(const Requirement&) const = default;
};

// A label selector. With no requirements it matches everything.
class Selector {
 public:
  // The text form, such as `app=web,tier in (a,b)`. Throws InputError.
  static Selector parse(std::string_view text);
  // The matchLabels and matchExpressions form.
  static Selector decode(const Field& selector);

  void add(Requirement requirement);
  void require(std::string_view key, std::string value);
  [[nodiscard]] bool matches(const Labels& labels) const;
  [[nodiscard]] std::string text() const;
  // Why an API server would refuse it, or empty. A custom resource can hold such a selector.
  [[nodiscard]] std::string problem() const;
  [[nodiscard]] bool empty() const { return requirements_.empty(); }
  [[nodiscard]] const std::vector<Requirement>& requirements() const { return requirements_; }
  auto operator<=>(const Selector&) const = default;

 private:
  std::vector<Requirement> requirements_;  // sorted
};

}  // namespace rollscale::k8s
