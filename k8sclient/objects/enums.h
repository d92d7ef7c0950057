#pragma once

#include <string_view>
#include <vector>

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>

#include "k8sclient/objects/field.h"

// For enums that BOOST_DESCRIBE_ENUM has been told of, and whose names are spelled as in the API.
namespace rollscale::k8s {

template <typename Enum>
std::string_view enumName(Enum value) {
  return boost::describe::enum_to_string(value, "");
}

template <typename Enum>
std::vector<Enum> enumValues() {
  std::vector<Enum> values;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto each) { values.push_back(each.value); });
  return values;
}

template <typename Enum>
Enum decodeEnum(const Field& field) {
  std::vector<std::string_view> names;
  for (const Enum each : enumValues<Enum>()) names.push_back(enumName(each));
  Enum value{};
  boost::describe::enum_from_string(field.oneOf(names).c_str(), value);
  return value;
}

}  // namespace rollscale::k8s
