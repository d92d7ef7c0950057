#include "k8sclient/objects/parsed_json.h"

#include <array>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/parser.hpp>

namespace rollscale::k8s {

namespace {

boost::json::parse_options replyOptions() {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  options.allow_invalid_utf8 = true;
  return options;
}

// Walks the punctuation of the outer levels, and leaves each value to the library.
class ValueStream {
 public:
  explicit ValueStream(std::string_view text) : rest_(text) {}

  bool take(char punctuation) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(punctuation)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char punctuation) {
    if (!take(punctuation)) throw InputError(std::string("not JSON: expected ") + punctuation);
  }

  // The value lasts until the next is read. Returns its text.
  std::string_view read(const std::function<void(const Field&)>& visit) {
    boost::json::monotonic_resource arena(space_.data(), space_.size());
    boost::system::error_code error;
    parser_.reset(&arena);
    const std::string_view text = rest_.substr(0, parser_.write_some(rest_, error));
    rest_.remove_prefix(text.size());
    if (error) {
      parser_.reset();
      throw InputError("not JSON: " + error.message());
    }
    visit(Field(parser_.release()));
    return text;
  }

 private:
  std::string_view rest_;
  std::array<unsigned char, 32768> space_;  // not cleared, which would cost more than a short list
  boost::json::parser parser_{{}, replyOptions()};
};

}  // namespace

ParsedJson parseList(std::string_view text, const std::function<void(const Field&)>& visit) {
  ValueStream stream(text);
  std::string_view metadata = "null";
  stream.expect('{');
  for (bool first = true; !stream.take('}'); first = false) {
    if (!first) stream.expect(',');
    std::string key;
    stream.read([&](const Field& name) { key = name.text(); });
    stream.expect(':');
    if (key != "items" || !stream.take('[')) {
      const std::string_view value = stream.read([](const Field&) {});
      if (key == "metadata") metadata = value;
      continue;
    }
    for (bool firstItem = true; !stream.take(']'); firstItem = false) {
      if (!firstItem) stream.expect(',');
      stream.read(visit);
    }
  }
  return ParsedJson(metadata);
}

struct ParsedJson::Tree {
  explicit Tree(std::size_t textSize) : arena(2 * textSize), value(&arena) {}
  boost::json::monotonic_resource arena;
  boost::json::value value;
};

ParsedJson::ParsedJson(std::string_view text) : tree_(std::make_unique<Tree>(text.size())) {
  boost::system::error_code error;
  tree_->value = boost::json::parse(text, error, &tree_->arena, replyOptions());
  if (error) throw InputError("not JSON: " + error.message());
}

ParsedJson::ParsedJson(ParsedJson&&) noexcept = default;
ParsedJson& ParsedJson::operator=(ParsedJson&&) noexcept = default;
ParsedJson::~ParsedJson() = default;

Field ParsedJson::root() const {
  return Field(tree_->value);
}

}  // namespace rollscale::k8s
