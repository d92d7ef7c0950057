#pragma once

#include <cstdint>

#include "cli/lint/inventory.h"

namespace rollscale::cli {

struct Finding {
  enum class Severity : std::uint8_t { Mistake, Warning };
  Severity severity = Severity::Mistake;
  const Declared* object = nullptr;
  k8s::FieldPath path;  // within the object
  std::string problem;
  std::string remedy;  // empty where the problem says what is expected
};

class Findings {
 public:
  void mistake(const Declared& object, const k8s::Field& at, std::string problem, std::string remedy) {
    all.push_back({Finding::Severity::Mistake, &object, at.path(), std::move(problem), std::move(remedy)});
  }
  void warning(const Declared& object, const k8s::Field& at, std::string problem, std::string remedy) {
    all.push_back({Finding::Severity::Warning, &object, at.path(), std::move(problem), std::move(remedy)});
  }
  void refusal(const Declared& object, const k8s::FieldError& error) {
    all.push_back({.object = &object, .path = error.path(), .problem = object.title() + ": " + error.what()});
  }
  // What a decoder refuses is a mistake. Returns whether it accepted the object.
  template <typename Decode>
  bool decodes(const Declared& object, const Decode& decode) {
    try {
      decode();
      return true;
    } catch (const k8s::FieldError& error) {
      refusal(object, error);
      return false;
    }
  }

  std::vector<Finding> all;
};

}  // namespace rollscale::cli
