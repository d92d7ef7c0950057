#include "k8sclient/manifests/manifest.h"

#include <algorithm>
#include <filesystem>

#include <boost/json/parser.hpp>
#include <fmt/format.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {
namespace {

// The JSON that is not also YAML: objects one after another, and escaped surrogate pairs.
std::optional<std::vector<boost::json::value>> parseJsonStream(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  boost::json::parser parser({}, options);
  std::vector<boost::json::value> documents;
  while (!text.empty()) {
    boost::system::error_code error;
    parser.reset();
    text.remove_prefix(parser.write_some(text, error));
    if (error) return std::nullopt;
    documents.push_back(parser.release());
  }
  return documents;
}

using Visit = std::function<void(const Manifest::Object&)>;

void visitObjects(const Field& fields, const Manifest::Object* list, FieldPath place, const Visit& visit);

void visitItems(const Field& items, const Manifest::Object* list, const FieldPath& place,
                const Visit& visit) {
  const FieldPath toItems = items.path();
  std::size_t index = 0;
  for (const Field& item : items.items()) {
    FieldPath toItem = toItems;
    toItem.emplace_back(index++);
    FieldPath itsPlace = place;
    itsPlace.insert(itsPlace.end(), toItem.begin(), toItem.end());
    try {
      visitObjects(Field(item.json()), list, std::move(itsPlace), visit);
    } catch (const FieldError& error) {
      throw error.within(toItem);
    }
  }
}

void visitObjects(const Field& fields, const Manifest::Object* list, FieldPath place, const Visit& visit) {
  constexpr std::string_view kList = "List";
  Manifest::Object object{.apiVersion = fields["apiVersion"].text(),
                          .kind = fields["kind"].text(),
                          .fields = fields,
                          .place = std::move(place)};
  if (list && list->kind != kList && object.kind.empty()) {
    object.apiVersion = list->apiVersion;
    object.kind = list->kind.substr(0, list->kind.size() - kList.size());
  }
  if (object.kind.empty()) fields["kind"].fail("is required; is this a Kubernetes object?");
  if (!object.kind.ends_with(kList) || (object.kind != kList && !fields["items"])) {
    visit(object);
  } else {
    visitItems(fields["items"], &object, object.place, visit);
  }
}

std::vector<std::string> manifestsIn(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string extension = entry.path().extension();
    if (extension == ".yaml" || extension == ".yml" || extension == ".json") files.push_back(entry.path());
  }
  if (files.empty()) throw InputError(folder + ": the folder has no .yaml, .yml or .json file");
  std::ranges::sort(files);
  return files;
}

}  // namespace

Manifest::Manifest(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  try {
    documents_ = parseYaml(text_);
  } catch (const YamlError& error) {
    auto documents = error.kind() == YamlError::Kind::Syntax ? parseJsonStream(text_) : std::nullopt;
    if (!documents) throw InputError(fmt::format("{}:{}: {}", name_, error.line(), error.what()));
    documents_ = std::move(*documents);
    hasLines_ = false;
  }
}

Manifest::Manifest(Manifest&&) noexcept = default;
Manifest::~Manifest() = default;

Manifest Manifest::load(const std::string& path) {
  return {path == "-" ? "standard input" : path, readFile(path)};
}

std::vector<std::size_t> Manifest::linesOf(const std::vector<FieldPath>& places) const {
  return hasLines_ && !places.empty() ? findLines(text_, places) : std::vector<std::size_t>(places.size());
}

void Manifest::forEachDocument(const std::function<void(const Field&)>& visit) const {
  for (std::size_t index = 0; index < documents_.size(); ++index) {
    try {
      if (!documents_[index].is_null()) visit(Field(documents_[index]));
    } catch (const FieldError& error) {
      const std::size_t line = linesOf({error.within({index}).path()})[0];
      throw InputError(line > 0 ? fmt::format("{}:{}: {}", name_, line, error.what())
                                : fmt::format("{}: document {}: {}", name_, index + 1, error.what()));
    }
  }
}

void Manifest::forEachObject(const Visit& visit, const std::function<void(const Field&)>& visitOther) const {
  forEachDocument([&](const Field& document) {
    const FieldPath place{static_cast<std::size_t>(&document.json() - documents_.data())};
    if (document.json().is_array()) {
      visitItems(document, nullptr, place, visit);
    } else if (visitOther && !document["kind"] && !document["metadata"]) {
      visitOther(document);
    } else {
      visitObjects(document, nullptr, place, visit);
    }
  });
}

std::vector<Manifest> loadManifests(const std::vector<std::string>& paths) {
  std::vector<Manifest> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    for (const std::string& file :
         std::filesystem::is_directory(path, ignored) ? manifestsIn(path) : std::vector{path})
      files.push_back(Manifest::load(file));
  }
  return files;
}

}  // namespace rollscale::k8s
