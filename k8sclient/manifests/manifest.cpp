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

void visitObjects(const Field& fields, const Manifest::Object* list,
                  const std::function<void(const Manifest::Object&)>& visit) {
  constexpr std::string_view kList = "List";
  Manifest::Object object{
      .apiVersion = fields["apiVersion"].text(), .kind = fields["kind"].text(), .fields = fields};
  if (list && list->kind != kList && object.kind.empty()) {
    object.apiVersion = list->apiVersion;
    object.kind = list->kind.substr(0, list->kind.size() - kList.size());
  }
  if (object.kind.empty()) fields["kind"].fail("is required; is this a Kubernetes object?");
  if (!object.kind.ends_with(kList) || (object.kind != kList && !fields["items"])) {
    visit(object);
    return;
  }
  for (const Field& item : fields["items"].items()) visitObjects(item, &object, visit);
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

void Manifest::forEachDocument(const std::function<void(const Field&)>& visit) const {
  for (std::size_t index = 0; index < documents_.size(); ++index) {
    try {
      if (!documents_[index].is_null()) visit(Field(documents_[index]));
    } catch (const FieldError& error) {
      throw InputError(
          hasLines_ ? fmt::format("{}:{}: {}", name_, findLine(text_, index, error.path()), error.what())
                    : fmt::format("{}: document {}: {}", name_, index + 1, error.what()));
    }
  }
}

void Manifest::forEachObject(const std::function<void(const Object&)>& visit,
                             const std::function<void(const Field&)>& visitOther) const {
  forEachDocument([&](const Field& document) {
    if (document.json().is_array()) {
      for (const Field& item : document.items()) visitObjects(item, nullptr, visit);
    } else if (visitOther && !document["kind"] && !document["apiVersion"]) {
      visitOther(document);
    } else {
      visitObjects(document, nullptr, visit);
    }
  });
}

std::vector<std::string> expandManifestPaths(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      const std::string extension = entry.path().extension();
      if (extension == ".yaml" || extension == ".yml" || extension == ".json") files.push_back(entry.path());
    }
    if (std::ssize(files) == first) throw InputError(path + ": the folder has no .yaml, .yml or .json file");
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

}  // namespace rollscale::k8s
