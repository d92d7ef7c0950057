#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "cli/html/markup.h"

// What the dashboard's forms share.
namespace rollscale::cli {

using FormValues = std::map<std::string, std::string>;
// By the key of their control. The empty key is for the form as a whole.
using FormErrors = std::map<std::string, std::string>;

struct Control {
  enum class Type : std::uint8_t { Text, LongText, Paragraph, Whole, Flag, ReadOnly };
  std::string key;
  std::string label;
  Type type = Type::Text;
  std::string hint;  // shown while it is empty
  std::vector<std::string> choices;
};

FormValues parseForm(const std::string& text);
std::string encodeForm(const FormValues& values);
std::string valueOf(const FormValues& values, const std::string& key);
std::optional<std::int64_t> parseWhole(const std::string& text);

// Each with its error beside it.
Html renderControls(std::span<const Control> controls, const FormValues& values, const FormErrors& errors);
// What is wrong with the form as a whole, or how many of its fields are.
Html summarizeErrors(const FormErrors& errors);

}  // namespace rollscale::cli
