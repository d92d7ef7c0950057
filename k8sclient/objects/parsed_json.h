#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "k8sclient/objects/field.h"

namespace rollscale::k8s {

inline constexpr std::size_t kMaxNesting = 100;

// A reply from the API server, parsed into an arena that is freed in one step.
class ParsedJson {
 public:
  // Throws InputError if the text is not JSON.
  explicit ParsedJson(std::string_view text);
  ParsedJson(ParsedJson&&) noexcept;
  ParsedJson& operator=(ParsedJson&&) noexcept;
  ~ParsedJson();

  [[nodiscard]] Field root() const;
  Field operator[](std::string_view key) const { return root()[key]; }

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

// Visits a list's items, holding only one at a time as a tree, and returns the list's metadata.
// Throws InputError if the text is not a JSON object.
ParsedJson parseList(std::string_view text, const std::function<void(const Field&)>& visit);

}  // namespace rollscale::k8s
