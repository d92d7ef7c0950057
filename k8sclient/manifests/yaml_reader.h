#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::k8s {

// How much one file's aliases may add, counting values and bytes of text.
inline constexpr std::size_t kMaxAliasWeight = 5'000'000;

class YamlError : public InputError {
 public:
  enum class Kind : std::uint8_t { Content, Syntax };
  YamlError(std::size_t line, const std::string& cause, Kind kind = Kind::Content)
      : InputError(cause), line_(line), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::size_t line_;
  Kind kind_;
};

// Reads a YAML stream as kubectl would, with anchors and merge keys resolved. An empty document is null.
std::vector<boost::json::value> parseYaml(std::string_view text);
// The lines of fields in a stream that parses, or of their nearest ancestors. Each path begins with the index
// of its document.
std::vector<std::size_t> findLines(std::string_view text, const std::vector<FieldPath>& paths);
// What an unquoted scalar means, by YAML 1.1 as in kubectl.
boost::json::value resolvePlainScalar(std::string_view text);

}  // namespace rollscale::k8s
