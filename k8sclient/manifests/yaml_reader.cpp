#include "k8sclient/manifests/yaml_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include <boost/json/monotonic_resource.hpp>
#include <yaml.h>

#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {
namespace {

namespace json = boost::json;

std::string_view viewOf(const yaml_char_t* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

// libyaml's events, one at a time.
class YamlEvents {
 public:
  explicit YamlEvents(std::string_view text) : text_(text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()), text.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) failToParse();
    return event_.type;
  }

  // Moves to the last event of the current node.
  void skipNode() {
    for (int depth = opens() ? 1 : 0; depth > 0;) {
      next();
      if (opens()) ++depth;
      if (event_.type == YAML_MAPPING_END_EVENT || event_.type == YAML_SEQUENCE_END_EVENT) --depth;
    }
  }

  [[nodiscard]] const yaml_event_t& current() const { return event_; }
  [[nodiscard]] std::size_t line() const { return event_.start_mark.line + 1; }
  [[nodiscard]] std::string_view scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

 private:
  [[nodiscard]] bool opens() const {
    return event_.type == YAML_MAPPING_START_EVENT || event_.type == YAML_SEQUENCE_START_EVENT;
  }

  [[noreturn]] void failToParse() const {
    std::string cause = parser_.problem ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      const auto newlines = std::ranges::count(text_.substr(0, parser_.problem_offset), '\n');
      throw YamlError(static_cast<std::size_t>(newlines) + 1,
                      cause + "; save the file as UTF-8, or as UTF-16 with a byte order mark",
                      YamlError::Kind::Syntax);
    }
    if (parser_.context) {
      cause +=
          std::string(" ") + parser_.context + " from line " + std::to_string(parser_.context_mark.line + 1);
    }
    throw YamlError(parser_.problem_mark.line + 1, cause + hint(), YamlError::Kind::Syntax);
  }

  // What pasting leaves behind is hard to see, and the parser's words do not name it.
  [[nodiscard]] std::string hint() const {
    if (text_.find("```") != std::string_view::npos) return "; the file has a Markdown fence (```)";
    if (text_.find("\xC2\xA0") != std::string_view::npos) return "; the file has no-break spaces";
    return text_.find("\n\t") == std::string_view::npos ? "" : "; the file has lines indented with tabs";
  }

  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class YamlTreeBuilder {
 public:
  explicit YamlTreeBuilder(std::string_view text) : events_(text) {}

  std::vector<json::value> documents() {
    std::vector<json::value> documents;
    events_.next();
    while (events_.next() == YAML_DOCUMENT_START_EVENT) {
      events_.next();
      documents.push_back(node(0));
      events_.next();
    }
    return documents;
  }

 private:
  struct Anchor {
    json::value value;
    std::size_t weight = 0;
    std::size_t height = 0;
  };

  json::value node(std::size_t depth) {
    const yaml_event_t& event = events_.current();
    if (event.type == YAML_ALIAS_EVENT) return alias(depth);
    reach(depth);
    const std::size_t weightBefore = weight_++;
    const std::size_t deepestBefore = std::exchange(deepest_, depth);
    // The anchor is the first member of all three kinds of node event.
    const std::string anchor(viewOf(event.data.scalar.anchor));
    json::value value(arena_);
    if (event.type == YAML_SCALAR_EVENT) {
      value = scalar();
    } else if (event.type == YAML_MAPPING_START_EVENT) {
      value = mapping(depth);
    } else {
      json::array& items = value.emplace_array();
      while (events_.next() != YAML_SEQUENCE_END_EVENT) items.push_back(node(depth + 1));
    }
    if (!anchor.empty()) {
      charge(weight_ - weightBefore);
      anchors_.insert_or_assign(
          anchor, Anchor{.value = value, .weight = weight_ - weightBefore, .height = deepest_ - depth});
    }
    deepest_ = std::max(deepest_, deepestBefore);
    return value;
  }

  json::value alias(std::size_t depth) {
    const std::string name(viewOf(events_.current().data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end())
      throw YamlError(events_.line(), "alias *" + name + " has no anchor before it");
    reach(depth + found->second.height);
    charge(found->second.weight);
    weight_ += found->second.weight;
    return json::value(found->second.value, arena_);
  }

  json::value scalar() {
    const auto& scalar = events_.current().data.scalar;
    weight_ += scalar.length;
    const std::string_view tag = viewOf(scalar.tag);
    const bool typed =
        tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE : tag != YAML_STR_TAG && tag != "!";
    if (typed) return json::value(resolvePlainScalar(events_.scalar()), arena_);
    return json::value(json::string_view(events_.scalar()), arena_);
  }

  json::object mapping(std::size_t depth) {
    json::object members(arena_);
    std::vector<json::value> merged;
    while (events_.next() != YAML_MAPPING_END_EVENT) {
      const std::size_t line = events_.line();
      if (events_.current().type != YAML_SCALAR_EVENT) {
        throw YamlError(line, "a key must be plain text; is this an unrendered template?");
      }
      const std::string key(events_.scalar());
      weight_ += key.size();
      events_.next();
      json::value value = node(depth + 1);
      if (key == "<<") {
        const json::array sources = value.is_array() ? value.get_array() : json::array(1, value);
        if (!std::ranges::all_of(sources, &json::value::is_object))
          throw YamlError(line, "<< takes only mappings");
        merged.insert(merged.end(), sources.begin(), sources.end());
      } else if (const json::value* earlier = members.if_contains(key); !earlier) {
        members.emplace(key, std::move(value));
      } else if (*earlier != value || value.is_structured() || key == "kind" || key == "apiVersion") {
        // Charts often repeat a label, which has only one reading.
        throw YamlError(line, key + ": is given twice; is a --- missing between two documents?");
      }
    }
    for (const json::value& source : merged) {
      for (const auto& member : source.get_object()) members.emplace(member.key(), member.value());
    }
    return members;
  }

  void reach(std::size_t depth) {
    if (depth > kMaxNesting) throw YamlError(events_.line(), "nested deeper than the limit of 100 levels");
    deepest_ = std::max(deepest_, depth);
  }

  void charge(std::size_t weight) {
    copied_ += weight;
    if (copied_ > kMaxAliasWeight) {
      throw YamlError(events_.line(),
                      "anchors and aliases expand past the limit of 5,000,000 values and bytes");
    }
  }

  YamlEvents events_;
  json::storage_ptr arena_ = json::make_shared_resource<json::monotonic_resource>();
  std::map<std::string, Anchor> anchors_;
  std::size_t weight_ = 0;
  std::size_t copied_ = 0;
  std::size_t deepest_ = 0;
};

// Moves over the current node, and notes the line of each path in `lines` that it meets.
void noteLines(YamlEvents& events, std::size_t line, FieldPath& path,
               std::map<FieldPath, std::size_t>& lines) {
  const auto wanted = lines.find(path);
  if (wanted == lines.end()) {
    events.skipNode();
    return;
  }
  wanted->second = line;
  const auto enter = [&](FieldPath::value_type step, std::size_t itsLine) {
    path.push_back(std::move(step));
    noteLines(events, itsLine, path, lines);
    path.pop_back();
  };
  if (events.current().type == YAML_MAPPING_START_EVENT) {
    while (events.next() == YAML_SCALAR_EVENT) {
      std::string key(events.scalar());
      const std::size_t keyLine = events.line();
      events.next();
      enter(std::move(key), keyLine);
    }
  } else if (events.current().type == YAML_SEQUENCE_START_EVENT) {
    for (std::size_t index = 0; events.next() != YAML_SEQUENCE_END_EVENT; ++index)
      enter(index, events.line());
  }
}

std::optional<json::value> parseYamlNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  int base = 10;
  if (text.starts_with("0x") || text.starts_with("0o")) {
    base = text[1] == 'x' ? 16 : 8;
    text.remove_prefix(2);
  } else if (text.starts_with('0') && text.find_first_not_of("01234567") == std::string_view::npos) {
    base = 8;
  }
  const auto isWhole = [&](std::from_chars_result result) {
    return result.ec == std::errc() && result.ptr == text.end();
  };
  if (std::int64_t integer = 0; isWhole(std::from_chars(text.begin(), text.end(), integer, base)))
    return integer;
  if (double real = 0;
      base == 10 && isWhole(std::from_chars(text.begin(), text.end(), real)) && std::isfinite(real)) {
    return real;
  }
  return std::nullopt;
}

}  // namespace

json::value resolvePlainScalar(std::string_view text) {
  constexpr std::size_t kLongestWord = 5;
  const auto isAmong = [&](std::initializer_list<std::string_view> words) {
    return text.size() <= kLongestWord && std::ranges::find(words, text) != words.end();
  };
  if (isAmong({"", "~", "null", "Null", "NULL"})) return nullptr;
  if (isAmong({"true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON"})) return true;
  if (isAmong({"false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF"})) return false;
  if (std::optional<json::value> number = parseYamlNumber(text)) return *number;
  return json::string_view(text);
}

std::vector<json::value> parseYaml(std::string_view text) {
  return YamlTreeBuilder(text).documents();
}

std::vector<std::size_t> findLines(std::string_view text, const std::vector<FieldPath>& paths) {
  std::map<FieldPath, std::size_t> lines;
  for (FieldPath path : paths) {
    for (; !path.empty(); path.pop_back()) lines.emplace(path, 0);
  }
  YamlEvents events(text);
  events.next();
  for (std::size_t document = 0; events.next() == YAML_DOCUMENT_START_EVENT; ++document) {
    events.next();
    FieldPath path{document};
    noteLines(events, events.line(), path, lines);
    events.next();
  }
  std::vector<std::size_t> found;
  found.reserve(paths.size());
  for (FieldPath path : paths) {
    while (path.size() > 1 && lines.at(path) == 0) path.pop_back();
    found.push_back(lines.at(path));
  }
  return found;
}

}  // namespace rollscale::k8s
