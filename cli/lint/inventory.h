#pragma once

#include <deque>
#include <map>

#include "k8sclient/manifests/manifest.h"
#include "reconciler/cluster.h"

namespace rollscale::cli {

// An object in one of the files, which must outlive it.
struct Declared : k8s::Manifest::Object {
  std::size_t file = 0;
  WorkloadName name;  // without a namespace if the object goes wherever it is applied

  [[nodiscard]] std::string title() const { return kind + " " + name.name; }
};

// All the objects in some files, to be found by name.
class Inventory {
 public:
  Inventory(const std::vector<k8s::Manifest>& files, const std::string& defaultNamespace);

  [[nodiscard]] const std::deque<Declared>& all() const { return objects_; }
  // What `referrer` means by this name, or null. Its own namespace comes first, and then its own file.
  [[nodiscard]] const Declared* find(const WorkloadName& name, const Declared& referrer) const;
  // Objects of any kind and namespace.
  [[nodiscard]] const std::vector<const Declared*>& named(const std::string& name) const;
  [[nodiscard]] std::vector<const Declared*> limitRangesFor(const Declared& workload) const;

 private:
  std::deque<Declared> objects_;
  std::map<std::string, std::vector<const Declared*>> byName_;
  std::vector<const Declared*> limitRanges_;
};

bool mayShareNamespace(const WorkloadName& left, const WorkloadName& right);

}  // namespace rollscale::cli
