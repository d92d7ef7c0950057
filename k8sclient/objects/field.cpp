#include "k8sclient/objects/field.h"

#include <algorithm>
#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/objects/timestamp.h"

namespace rollscale::k8s {
namespace {

bool findPath(const boost::json::value& from, const boost::json::value* wanted, FieldPath& path) {
  if (&from == wanted) return true;
  if (const auto* object = from.if_object()) {
    for (const auto& member : *object) {
      path.emplace_back(std::string(member.key()));
      if (findPath(member.value(), wanted, path)) return true;
      path.pop_back();
    }
  } else if (const auto* array = from.if_array()) {
    for (std::size_t index = 0; index < array->size(); ++index) {
      path.emplace_back(index);
      if (findPath((*array)[index], wanted, path)) return true;
      path.pop_back();
    }
  }
  return false;
}

}  // namespace

std::string formatPath(const FieldPath& path) {
  std::string text;
  for (const auto& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      text += (text.empty() ? "" : ".") + *key;
    } else {
      text += fmt::format("[{}]", std::get<std::size_t>(step));
    }
  }
  return text;
}

FieldError::FieldError(FieldPath path, const std::string& cause)
    : InputError(path.empty() ? cause : formatPath(path) + ": " + cause),
      path_(std::move(path)),
      cause_(cause) {}

FieldError FieldError::within(FieldPath parent) const {
  parent.insert(parent.end(), path_.begin(), path_.end());
  return {std::move(parent), cause_};
}

Field Field::operator[](std::string_view key) const {
  if (!absentKey_.empty()) return *this;
  if (!value_->is_null()) {
    if (!value_->is_object()) expected("a mapping");
    if (const auto* member = value_->get_object().if_contains(key)) return {root_, member};
  }
  Field absent = *this;
  absent.absentKey_ = key;
  return absent;
}

Field::operator bool() const {
  return absentKey_.empty() && !value_->is_null();
}

const boost::json::value& Field::json() const {
  static const boost::json::value kNull;
  return *this ? *value_ : kNull;
}

bool Field::isText() const {
  return *this && value_->is_string();
}

Field Field::required() const {
  if (!*this || (isText() && value_->get_string().empty())) fail("is required");
  return *this;
}

std::string Field::text() const {
  if (!*this) return {};
  if (const auto* string = value_->if_string()) return {string->data(), string->size()};
  // People leave the quotes off "10" and "True".
  if (value_->is_int64() || value_->is_bool()) return boost::json::serialize(*value_);
  expected("text");
}

bool Field::flag(bool whenAbsent) const {
  if (!*this) return whenAbsent;
  if (!value_->is_bool()) expected("true or false");
  return value_->get_bool();
}

std::optional<std::int64_t> Field::integer(std::int64_t min, std::int64_t max) const {
  constexpr double kLargestExact = 9e15;
  if (!*this) return std::nullopt;
  std::optional<std::int64_t> whole;
  if (const auto* exact = value_->if_int64()) whole = *exact;
  if (const auto* real = value_->if_double();
      real && *real == std::floor(*real) && std::abs(*real) < kLargestExact) {
    whole = static_cast<std::int64_t>(*real);
  }
  if (!whole || *whole < min || *whole > max) expected(fmt::format("a whole number from {} to {}", min, max));
  return whole;
}

std::optional<double> Field::number() const {
  if (!*this) return std::nullopt;
  if (!value_->is_number()) expected("a number");
  return value_->to_number<double>();
}

std::optional<Time> Field::time() const {
  if (!*this) return std::nullopt;
  const std::optional<Time> time = isText() ? parseTime(value_->get_string()) : std::nullopt;
  if (!time) expected("a time such as 2025-01-02T03:04:05Z");
  return time;
}

std::optional<Duration> Field::duration() const {
  if (!*this) return std::nullopt;
  const std::string written = isText() || value_->is_int64() ? text() : "";
  const bool seconds = written.find_first_not_of("0123456789") == std::string::npos;
  const std::optional<Duration> duration = parseDuration(seconds ? written + "s" : written);
  if (!duration) expected("a duration such as 30s, 5m or 1h30m");
  return duration;
}

std::optional<Quantity> Field::quantity() const {
  if (!*this) return std::nullopt;
  std::optional<Quantity> quantity;
  if (const auto* string = value_->if_string()) {
    quantity = Quantity::parse(*string);
  } else if (const auto* real = value_->if_double()) {
    // Fifteen digits give back the decimal that was written.
    quantity = Quantity::parse(fmt::format("{:.15g}", *real));
  } else if (value_->is_number()) {
    quantity = Quantity::parse(boost::json::serialize(*value_));
  }
  if (!quantity) expected("a quantity such as 250m, 2 or 64Mi");
  return quantity;
}

std::vector<Field> Field::items() const {
  if (!*this) return {};
  if (!value_->is_array()) expected("a list");
  std::vector<Field> items;
  items.reserve(value_->get_array().size());
  for (const auto& item : value_->get_array()) items.push_back({root_, &item});
  return items;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> texts;
  for (const Field& item : items()) texts.push_back(item.text());
  return texts;
}

std::vector<std::pair<std::string_view, Field>> Field::members() const {
  if (!*this) return {};
  if (!value_->is_object()) expected("a mapping");
  std::vector<std::pair<std::string_view, Field>> members;
  members.reserve(value_->get_object().size());
  for (const auto& member : value_->get_object())
    members.emplace_back(member.key(), Field(root_, &member.value()));
  return members;
}

std::string Field::oneOf(const std::vector<std::string_view>& names) const {
  std::string name = required().text();
  if (std::ranges::find(names, name) == names.end())
    expected(fmt::format("one of {}", fmt::join(names, ", ")));
  return name;
}

void Field::allowOnly(std::span<const std::string_view> keys) const {
  for (const auto& [key, member] : members()) {
    if (member && std::ranges::find(keys, key) == keys.end()) {
      member.fail(fmt::format("unknown field; the fields here are {}", fmt::join(keys, ", ")));
    }
  }
}

FieldPath Field::path() const {
  FieldPath path;
  findPath(*root_, value_, path);
  if (!absentKey_.empty()) path.emplace_back(std::string(absentKey_));
  return path;
}

FieldError Field::error(const std::string& cause) const {
  return {path(), cause};
}

void Field::fail(const std::string& cause) const {
  throw error(cause);
}

void Field::expected(std::string_view what) const {
  constexpr std::size_t kLongestQuote = 60;
  std::string found = value_->is_object() ? "a mapping" : "a list";
  if (value_->is_double()) {
    found = fmt::format("{}", value_->get_double());
  } else if (value_->is_primitive()) {
    found = boost::json::serialize(*value_).substr(0, kLongestQuote);
  }
  fail(fmt::format("expected {}, found {}", what, found));
}

}  // namespace rollscale::k8s
