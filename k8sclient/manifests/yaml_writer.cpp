#include "k8sclient/manifests/yaml_writer.h"

#include <cctype>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <yaml.h>

#include "k8sclient/manifests/yaml_reader.h"
#include "k8sclient/objects/quantity.h"

namespace rollscale::k8s {
namespace {

class YamlEmitter {
 public:
  YamlEmitter() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(
        &emitter_,
        [](void* text, unsigned char* bytes, std::size_t size) {
          static_cast<std::string*>(text)->append(bytes, bytes + size);
          return 1;
        },
        &text_);
  }
  YamlEmitter(const YamlEmitter&) = delete;
  YamlEmitter& operator=(const YamlEmitter&) = delete;
  ~YamlEmitter() { yaml_emitter_delete(&emitter_); }

  std::string document(const boost::json::value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    node(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
    return text_;
  }

 private:
  void node(const boost::json::value& value) {
    if (const auto* members = value.if_object()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
      for (const auto& member : *members) {
        string(member.key());
        node(member.value());
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else if (const auto* items = value.if_array()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
      for (const auto& item : *items) node(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (value.is_string()) {
      string(value.get_string());
    } else {
      scalar(value.is_double() ? fmt::format("{}", value.get_double()) : boost::json::serialize(value),
             false);
    }
  }

  // Other readers find dates and more kinds of number in text that starts like one. 500m is safe.
  void string(std::string_view text) {
    const bool startsLikeNumber = text.find_first_of("0123456789+-.") == 0;
    const bool quantity = Quantity::parse(text) && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
    scalar(text, !resolvePlainScalar(text).is_string() || text == "<<" || (startsLikeNumber && !quantity));
  }

  void scalar(std::string_view text, bool quoted) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr,
                                      reinterpret_cast<const yaml_char_t*>(text.data()),
                                      static_cast<int>(text.size()), 1, 1,
                                      quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE));
  }

  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0)
      throw InputError("text is not valid UTF-8");
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

std::string formatYaml(const boost::json::value& document) {
  return YamlEmitter().document(document);
}

}  // namespace rollscale::k8s
