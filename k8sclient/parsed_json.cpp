#include "k8sclient/parsed_json.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>

namespace rollscale::k8s {

struct ParsedJson::Tree {
  explicit Tree(std::size_t textSize) : arena(2 * textSize), value(&arena) {}
  boost::json::monotonic_resource arena;
  boost::json::value value;
};

ParsedJson::ParsedJson(std::string_view text) : tree_(std::make_unique<Tree>(text.size())) {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  options.allow_invalid_utf8 = true;
  boost::system::error_code error;
  tree_->value = boost::json::parse(text, error, &tree_->arena, options);
  if (error) throw InputError("not JSON: " + error.message());
}

ParsedJson::ParsedJson(ParsedJson&&) noexcept = default;
ParsedJson& ParsedJson::operator=(ParsedJson&&) noexcept = default;
ParsedJson::~ParsedJson() = default;

Field ParsedJson::root() const {
  return Field(tree_->value);
}

}  // namespace rollscale::k8s
