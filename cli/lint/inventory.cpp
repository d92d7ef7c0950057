#include "cli/lint/inventory.h"

#include "reconciler/names.h"

namespace rollscale::cli {

bool mayShareNamespace(const WorkloadName& left, const WorkloadName& right) {
  return left.ns == right.ns || left.ns.empty() || right.ns.empty();
}

Inventory::Inventory(const std::vector<k8s::Manifest>& files, const std::string& defaultNamespace) {
  for (std::size_t file = 0; file < files.size(); ++file) {
    const auto add = [&](const k8s::Manifest::Object& object) {
      const k8s::Field metadata = object.fields["metadata"];
      const std::string ns = metadata["namespace"].text();
      const Declared& added = objects_.emplace_back(
          Declared{object,
                   file,
                   {.ns = ns.empty() ? defaultNamespace : ns,
                    .group = std::string(k8s::groupOf(object.apiVersion)),
                    .kind = object.kind,
                    .name = metadata["name"].text(),
                    .cluster = metadata["annotations"][names::kClusterAnnotation].text()}});
      byName_[added.name.name].push_back(&added);
      if (added.kind == "LimitRange") limitRanges_.push_back(&added);
    };
    // Values files and the like lie among manifests.
    files[file].forEachObject(add, [](const k8s::Field&) {});
  }
}

const Declared* Inventory::find(const WorkloadName& name, const Declared& referrer) const {
  const auto closeness = [&](const Declared* each) {
    return std::tuple(each->name.ns == name.ns, each->name.cluster == name.cluster,
                      each->file == referrer.file);
  };
  const Declared* best = nullptr;
  for (const Declared* each : named(name.name)) {
    // One that names no cluster is taken to be applied in each.
    if (each->name.isOfKind(name) && mayShareNamespace(each->name, name) &&
        (each->name.cluster == name.cluster || each->name.cluster.empty()) &&
        (!best || closeness(each) > closeness(best)))
      best = each;
  }
  return best;
}

const std::vector<const Declared*>& Inventory::named(const std::string& name) const {
  static const std::vector<const Declared*> kNone;
  const auto found = byName_.find(name);
  return found == byName_.end() ? kNone : found->second;
}

std::vector<const Declared*> Inventory::limitRangesFor(const Declared& workload) const {
  std::vector<const Declared*> ranges;
  std::ranges::copy_if(limitRanges_, std::back_inserter(ranges),
                       [&](const Declared* each) { return mayShareNamespace(each->name, workload.name); });
  return ranges;
}

}  // namespace rollscale::cli
