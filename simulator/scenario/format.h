#pragma once

#include <cstdint>
#include <functional>

#include <boost/json/value.hpp>

#include "k8sclient/objects/field.h"

// Defines a file format once, for both its reader and its JSON schema.
namespace rollscale::sim {

template <typename Value>
struct ValueFormat {
  boost::json::object schema;
  std::function<Value(const k8s::Field&)> read;
};

enum class Presence : std::uint8_t { Optional, Required };

template <typename Owner>
struct Property {
  using Read = std::function<void(const k8s::Field&, Owner&)>;

  Property(std::string_view key, std::string_view description, boost::json::object shape, Read reader,
           Presence need = Presence::Optional)
      : name(key), schema(std::move(shape)), read(std::move(reader)), presence(need) {
    schema["description"] = description;
  }
  template <typename Value, typename Member>
  Property(std::string_view key, std::string_view description, const ValueFormat<Value>& format,
           Member Owner::* member, Presence need = Presence::Optional)
      : Property(
            key, description, format.schema,
            [reader = format.read, member](const k8s::Field& field, Owner& owner) {
              owner.*member = static_cast<Member>(reader(field));
            },
            need) {}

  std::string_view name;
  boost::json::object schema;
  Read read;
  Presence presence;
};

// A mapping with these properties and no others. They are read in this order, whatever the file's.
template <typename Owner>
struct MappingFormat {
  std::vector<Property<Owner>> properties;

  [[nodiscard]] Owner read(const k8s::Field& fields, Owner owner = {}) const {
    std::vector<std::string_view> names;
    names.reserve(properties.size());
    for (const Property<Owner>& property : properties) names.push_back(property.name);
    fields.allowOnly(names);
    for (const Property<Owner>& property : properties) {
      const k8s::Field field = fields[property.name];
      if (field || property.presence == Presence::Required) property.read(field.required(), owner);
    }
    return owner;
  }

  [[nodiscard]] boost::json::object schema() const {
    boost::json::object shapes;
    boost::json::array required;
    for (const Property<Owner>& property : properties) {
      shapes[property.name] = property.schema;
      if (property.presence == Presence::Required) required.emplace_back(property.name);
    }
    return {{"type", "object"},
            {"required", std::move(required)},
            {"additionalProperties", false},
            {"properties", std::move(shapes)}};
  }
};

inline boost::json::object listSchema(boost::json::object item) {
  return {{"type", "array"}, {"items", std::move(item)}};
}

inline ValueFormat<std::string> textFormat() {
  return {{{"type", "string"}}, &k8s::Field::text};
}

inline ValueFormat<std::string> choiceFormat(const std::vector<std::string_view>& names) {
  return {{{"enum", boost::json::array(names.begin(), names.end())}},
          [names](const k8s::Field& field) { return field.oneOf(names); }};
}

inline ValueFormat<std::int64_t> wholeFormat(std::int64_t most) {
  return {{{"type", "integer"}, {"minimum", 0}, {"maximum", most}},
          [most](const k8s::Field& field) { return field.integer(0, most).value_or(0); }};
}

inline ValueFormat<double> numberFormat(double most, const std::string& complaint) {
  return {{{"type", "number"}, {"minimum", 0}, {"maximum", most}},
          [most, complaint](const k8s::Field& field) {
            const double number = field.number().value_or(0);
            if (number < 0 || number > most) field.fail(complaint);
            return number;
          }};
}

}  // namespace rollscale::sim
