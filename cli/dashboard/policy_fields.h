#pragma once

#include <boost/json/value.hpp>

#include "cli/dashboard/form.h"

// The policy form's fields, and where each is in an Autoscaler.
namespace rollscale::cli {

using JsonPath = std::vector<std::string>;  // a number is a position in a list

struct PolicyField {
  Control control;
  JsonPath path;
  std::string standIn;  // a value that is in order, so that the fields after a wrong one can be checked too
};

struct PolicySection {
  enum class Place : std::uint8_t {
    Object,
    Metric,    // its paths begin at one of spec.metrics
    Schedule,  // and these at one of spec.schedules
  };
  std::string legend;
  std::string fold;  // sections with the same one are folded away together until they are used
  std::vector<PolicyField> fields;
  Place place = Place::Object;
  boost::json::value metric;  // what a metric has besides these fields, and is found by
  std::size_t row = 0;        // of a schedule
  std::string noteKey;        // the value that is shown as text below its fields
  // Of a metric: where its target's type is, and what that is for these values.
  JsonPath targetTypePath;
  std::string_view (*targetType)(const FormValues&) = nullptr;
  bool isKnownByFirstField = false;  // a metric without that is not this section's
};

std::vector<PolicySection> policySections(std::size_t schedules);
std::string scheduleKey(std::size_t row, std::string_view field);

}  // namespace rollscale::cli
