#include "reconciler/records/digest.h"

#include <algorithm>
#include <array>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "reconciler/names.h"

namespace rollscale {
namespace {

namespace json = boost::json;

template <typename Word>
Word fnv1a(std::string_view bytes, Word state, Word prime) {
  for (const char each : bytes) state = (state ^ static_cast<unsigned char>(each)) * prime;
  return state;
}

Digest mix(Digest state, std::string_view bytes) {
  const Digest hash = fnv1a<Digest>(bytes, state ^ 0xcbf29ce484222325, 0x100000001b3);
  return (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15;
}

// Kubernetes writes hashes in an alphabet that cannot spell words.
std::string safeEncode(std::uint32_t hash) {
  std::string text = std::to_string(hash);
  for (char& digit : text) digit = std::string_view("456789bcdf")[static_cast<std::size_t>(digit - '0')];
  return text;
}

bool isOneOf(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

std::string_view defaultPullPolicy(const json::object& owner) {
  const json::value* image =
      owner.contains("image") ? owner.if_contains("image") : owner.if_contains("reference");
  std::string_view name = image && image->is_string() ? std::string_view(image->get_string()) : "";
  const bool pinned = name.find('@') != std::string_view::npos;
  name = name.substr(0, name.find('@'));
  const bool tagged = name.find(':', name.rfind('/') + 1) != std::string_view::npos;
  return name.ends_with(":latest") || (!tagged && !pinned) ? "Always" : "IfNotPresent";
}

// Whether the API server adds this member when it is absent, or drops it when it is given.
bool isDefault(std::string_view parent, const json::object& owner, std::string_view key,
               const json::value& value) {
  using Text = std::pair<std::string_view, std::string_view>;
  using Number = std::pair<std::string_view, std::int64_t>;
  constexpr std::array kTexts{Text{"terminationMessagePath", "/dev/termination-log"},
                              Text{"terminationMessagePolicy", "File"},
                              Text{"dnsPolicy", "ClusterFirst"},
                              Text{"schedulerName", "default-scheduler"},
                              Text{"protocol", "TCP"},
                              Text{"scheme", "HTTP"},
                              Text{"apiVersion", "v1"},
                              Text{"volumeMode", "Filesystem"},
                              Text{"divisor", "0"}};
  constexpr std::array kNumbers{Number{"timeoutSeconds", 1},       Number{"periodSeconds", 10},
                                Number{"successThreshold", 1},     Number{"failureThreshold", 3},
                                Number{"initialDelaySeconds", 0},  Number{"defaultMode", 420},
                                Number{"expirationSeconds", 3600}, Number{"hostPort", 0}};
  if (const auto* text = value.if_string()) {
    if (key == "imagePullPolicy" || key == "pullPolicy") return *text == defaultPullPolicy(owner);
    return text->empty() || std::ranges::find(kTexts, Text{key, *text}) != kTexts.end() ||
           (parent == "httpGet" && key == "path" && *text == "/") ||
           (parent == "spec" && key == "restartPolicy" && *text == "Always") ||
           (key == "serviceAccount" && owner.contains("serviceAccountName"));
  }
  if (const auto* number = value.if_int64()) {
    return std::ranges::find(kNumbers, Number{key, *number}) != kNumbers.end() ||
           (parent == "spec" && key == "terminationGracePeriodSeconds" && *number == 30);
  }
  return value == false &&
         isOneOf(key, {"readOnly", "hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty"});
}

std::optional<Digest> digestQuantity(const json::value& value) {
  try {
    const std::optional<k8s::Quantity> quantity = k8s::Field(value).quantity();
    return quantity ? std::optional(mix(0, std::to_string(quantity->milli()))) : std::nullopt;
  } catch (const k8s::FieldError&) {
    return std::nullopt;
  }
}

// Zero means that the value is as good as absent.
Digest digestValue(std::string_view key, const json::value& value) {
  if (const auto* text = value.if_string()) return mix(1, *text);
  if (const auto* items = value.if_array()) {
    Digest digest = 0;
    for (const json::value& item : *items) digest = mix(digest + digestValue(key, item), ",");
    return digest;
  }
  if (!value.is_object())
    return value.is_null()
               ? 0
               : mix(2, value.is_int64() ? std::to_string(value.get_int64()) : json::serialize(value));

  const bool verbatim =
      isOneOf(key, {"labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes"});
  const bool amounts = isOneOf(key, {"requests", "limits", "overhead"});
  // An empty selector matches everything, and an absent one nothing.
  Digest digest = key == "labelSelector" || key == "namespaceSelector" ? 1 : 0;
  for (const auto& member : value.get_object()) {
    std::string_view name = member.key();
    if (verbatim ? key == "labels" && name == names::kHashLabel
                 : isDefault(key, value.get_object(), name, member.value()))
      continue;
    if (name == "serviceAccount") name = "serviceAccountName";
    const auto amount =
        amounts || name == "sizeLimit" || name == "divisor" ? digestQuantity(member.value()) : std::nullopt;
    if (const Digest part = amount ? *amount : digestValue(name, member.value())) digest += mix(part, name);
  }
  return digest;
}

std::optional<json::value> encodeStepAsArgo(const k8s::Field& step) {
  json::object encoded;
  if (step["setWeight"]) encoded["setWeight"] = step["setWeight"].json();
  if (const k8s::Field pause = step["pause"]) {
    json::object& fields = encoded["pause"].emplace_object();
    if (pause["duration"]) fields["duration"] = pause["duration"].json();
  }
  if (const k8s::Field scale = step["setCanaryScale"]) {
    json::object& fields = encoded["setCanaryScale"].emplace_object();
    if (scale["weight"]) fields["weight"] = scale["weight"].json();
    if (scale["replicas"]) fields["replicas"] = scale["replicas"].json();
    if (scale["matchTrafficWeight"].flag()) fields["matchTrafficWeight"] = true;
  }
  if (encoded.size() != step.members().size()) return std::nullopt;
  return encoded;
}

}  // namespace

Digest digestTemplate(const k8s::Field& podTemplate, const std::string& ephemeral) {
  if (ephemeral.empty()) return digestValue("template", podTemplate.json());
  json::value original = podTemplate.json();
  boost::system::error_code error;
  const json::value added = json::parse(ephemeral, error);
  for (const std::string section : {"labels", "annotations"}) {
    json::value* entries = original.find_pointer("/metadata/" + section, error);
    const json::value* keys = added.find_pointer("/" + section, error);
    if (!entries || !keys || !entries->is_object() || !keys->is_object()) continue;
    for (const auto& entry : keys->get_object()) entries->get_object().erase(entry.key());
  }
  return digestValue("template", original);
}

std::string hashLabelOf(Digest digest) {
  return safeEncode(static_cast<std::uint32_t>(digest ^ (digest >> 32U)));
}

std::optional<std::string> hashSteps(const k8s::Field& steps) {
  json::array encoded;
  for (const k8s::Field& step : steps.items()) {
    const std::optional<json::value> one = encodeStepAsArgo(step);
    if (!one) return std::nullopt;
    encoded.push_back(*one);
  }
  return safeEncode(fnv1a<std::uint32_t>(steps ? json::serialize(encoded) : "null", 0x811c9dc5, 0x01000193));
}

Digest digestJson(const k8s::Field& field) {
  return mix(0, json::serialize(field.json()));
}

}  // namespace rollscale
