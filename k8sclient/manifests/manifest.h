#pragma once

#include <functional>
#include <string>
#include <vector>

#include "k8sclient/objects/field.h"

namespace rollscale::k8s {

// A YAML or JSON file. Errors, its own and its readers', come out as InputErrors with file, line and field.
class Manifest {
 public:
  Manifest(std::string name, std::string text);
  Manifest(Manifest&&) noexcept;
  ~Manifest();
  static Manifest load(const std::string& path);

  // Visits each document that is not empty.
  void forEachDocument(const std::function<void(const Field&)>& visit) const;

  struct Object {
    std::string apiVersion;
    std::string kind;
    Field fields;     // the paths of its errors begin at the object
    FieldPath place;  // the index of its document, then its path within that
  };
  // Visits each object, opening lists. An item of a PodList, say, is given the kind Pod.
  // A document with neither kind nor metadata is an error, unless `visitOther` takes it.
  void forEachObject(const std::function<void(const Object&)>& visit,
                     const std::function<void(const Field&)>& visitOther = {}) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  // For places like an Object's. The lines of JSON that is not also YAML are not known, and are 0.
  [[nodiscard]] std::vector<std::size_t> linesOf(const std::vector<FieldPath>& places) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<boost::json::value> documents_;
  bool hasLines_ = true;
};

// The files that kubectl's -f would read: each path itself, or a folder's .yaml, .yml and .json files.
std::vector<Manifest> loadManifests(const std::vector<std::string>& paths);

}  // namespace rollscale::k8s
