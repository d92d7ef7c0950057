#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <boost/json/fwd.hpp>

#include "k8sclient/api/clock.h"
#include "k8sclient/objects/quantity.h"

namespace rollscale::k8s {

// Something that a person gave us is wrong. The message says what.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using FieldPath = std::vector<std::variant<std::string, std::size_t>>;
std::string formatPath(const FieldPath& path);

class FieldError : public InputError {
 public:
  FieldError(FieldPath path, const std::string& cause);
  [[nodiscard]] const FieldPath& path() const { return path_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  // The same fault, in a document that has this error's root at `parent`.
  [[nodiscard]] FieldError within(FieldPath parent) const;

 private:
  FieldPath path_;
  std::string cause_;
};

// A cursor into a JSON document, for decoders. An absent or null field reads as empty; a field of the wrong
// type throws a FieldError that names it. The path is worked out only then, so reading stays cheap.
class Field {
 public:
  static constexpr std::int64_t kInt32Max = std::numeric_limits<std::int32_t>::max();

  explicit Field(const boost::json::value& root) : root_(&root), value_(&root) {}

  // `key` must outlive the result.
  Field operator[](std::string_view key) const;
  explicit operator bool() const;
  [[nodiscard]] const boost::json::value& json() const;
  [[nodiscard]] bool isText() const;
  // This field, which must be present and not an empty string.
  [[nodiscard]] Field required() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag(bool whenAbsent = false) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::int64_t min = 0, std::int64_t max = kInt32Max) const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<Time> time() const;
  // Go's notation, or whole seconds.
  [[nodiscard]] std::optional<Duration> duration() const;
  [[nodiscard]] std::optional<Quantity> quantity() const;
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Field>> members() const;
  // This field's text, which must be one of `names`.
  [[nodiscard]] std::string oneOf(const std::vector<std::string_view>& names) const;

  void allowOnly(std::span<const std::string_view> keys) const;
  void allowOnly(std::initializer_list<std::string_view> keys) const { allowOnly(std::span(keys)); }
  [[nodiscard]] FieldPath path() const;
  [[nodiscard]] FieldError error(const std::string& cause) const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  Field(const boost::json::value* root, const boost::json::value* value) : root_(root), value_(value) {}
  [[noreturn]] void expected(std::string_view what) const;

  const boost::json::value* root_;
  const boost::json::value* value_;  // when absent, the nearest ancestor that is present
  std::string_view absentKey_;
};

}  // namespace rollscale::k8s
