#include "simulator/server/object_store.h"

#include <algorithm>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/objects/timestamp.h"

namespace rollscale::sim {
namespace {

constexpr std::size_t kArenaBytes = 8192;

void mergePatch(boost::json::value& target, const boost::json::value& patch) {
  if (!patch.is_object()) {
    target = patch;
    return;
  }
  boost::json::object& members = target.is_object() ? target.get_object() : target.emplace_object();
  for (const auto& member : patch.get_object()) {
    if (member.value().is_null()) {
      members.erase(member.key());
    } else {
      mergePatch(members[member.key()], member.value());
    }
  }
}

// Whether mergePatch() would make a difference.
bool wouldChange(const boost::json::value& target, const boost::json::value& patch) {
  if (!patch.is_object() || !target.is_object()) return target != patch;
  return std::ranges::any_of(patch.get_object(), [&](const auto& member) {
    const boost::json::value* present = target.get_object().if_contains(member.key());
    return member.value().is_null() ? present != nullptr : !present || wouldChange(*present, member.value());
  });
}

boost::json::object& metadataOf(boost::json::value& object) {
  return object.at("metadata").as_object();
}

// Of managedFields, only the entries that rollscale reads.
void recordManager(boost::json::value& object, const std::string& manager, std::string_view section,
                   std::string_view field) {
  boost::json::value& entries = metadataOf(object)["managedFields"];
  boost::json::array kept;
  for (const k8s::Field& entry : k8s::Field(entries).items()) {
    if (!entry["fieldsV1"][section]) kept.push_back(entry.json());
  }
  boost::json::object entry{{"manager", manager}};
  entry["fieldsV1"].emplace_object()[section].emplace_object()[field].emplace_object();
  kept.push_back(std::move(entry));
  entries = std::move(kept);
}

}  // namespace

Stored::Stored(std::string kindPlural, boost::json::value object)
    : plural(std::move(kindPlural)),
      value(std::move(object)),
      key{.ns = fields()["metadata"]["namespace"].text(), .name = fields()["metadata"]["name"].text()},
      labels(k8s::decodeLabels(fields()["metadata"]["labels"])),
      version(k8s::decodeVersion(fields())) {}

const std::string& Stored::text() const {
  if (text_.empty()) text_ = boost::json::serialize(value);
  return text_;
}

StoredPointer ObjectStore::find(const std::string& plural, const k8s::Key& key) const {
  const auto kind = objects_.find(plural);
  if (kind == objects_.end()) return nullptr;
  const auto found = kind->second.find(key);
  return found == kind->second.end() ? nullptr : found->second;
}

StoredPointer ObjectStore::load(const std::string& plural, boost::json::value object, const Author& author) {
  metadataOf(object)["resourceVersion"] = std::to_string(++version_);
  auto stored = std::make_shared<const Stored>(plural, std::move(object));
  publish({.before = std::exchange(objects_[plural][stored->key], stored),
           .after = stored,
           .version = version_,
           .author = author});
  return stored;
}

StoredPointer ObjectStore::create(const std::string& plural, boost::json::value object,
                                  const Author& author) {
  boost::json::object& metadata = metadataOf(object);
  metadata["uid"] = "uid-" + std::to_string(version_);
  metadata["generation"] = 1;
  metadata["creationTimestamp"] = k8s::formatTime(clock_.now());
  metadata.erase("managedFields");
  return load(plural, std::move(object), author);
}

StoredPointer ObjectStore::patch(const StoredPointer& object, const boost::json::value& patch,
                                 const Author& author) {
  if (!wouldChange(object->value, patch)) return object;
  // Copying and freeing trees is much of what a simulation costs, so each version has one arena.
  boost::json::value patched(object->value,
                             boost::json::make_shared_resource<boost::json::monotonic_resource>(kArenaBytes));
  mergePatch(patched, patch);
  const k8s::Field before = object->fields();
  const k8s::Field asked(patch);
  if (asked["spec"] && wouldChange(before["spec"].json(), asked["spec"].json())) {
    metadataOf(patched)["generation"] = before["metadata"]["generation"].integer().value_or(0) + 1;
    if (k8s::Field(patched)["spec"]["replicas"].json() != before["spec"]["replicas"].json()) {
      recordManager(patched, author.manager, "f:spec", "f:replicas");
    }
  }
  if (object->plural == "rollouts" && asked["status"]["observedGeneration"]) {
    recordManager(patched, author.manager, "f:status", "f:observedGeneration");
  }
  return load(object->plural, std::move(patched), author);
}

void ObjectStore::erase(const StoredPointer& object, const Author& author) {
  Change change{.before = object, .version = ++version_, .author = author};
  objects_[change.before->plural].erase(change.before->key);
  publish(std::move(change));
}

k8s::Handle ObjectStore::observe(Observer observer) {
  struct Subscription final : k8s::Cancellable {
    std::shared_ptr<Observer> observer;
  };
  auto subscription = std::make_unique<Subscription>();
  subscription->observer = std::make_shared<Observer>(std::move(observer));
  std::erase_if(observers_, [](const auto& each) { return each.expired(); });
  observers_.push_back(subscription->observer);
  return subscription;
}

bool ObjectStore::replay(k8s::Version since, const Observer& observer) const {
  if (since > version_ || version_ - since > log_.size()) return false;
  for (std::size_t index = log_.size() - (version_ - since); index < log_.size(); ++index)
    observer(log_[index]);
  return true;
}

void ObjectStore::publish(Change change) {
  if (log_.size() >= logLength) log_.pop_front();
  log_.push_back(std::move(change));
  for (const auto& weak : observers_) {
    if (const auto observer = weak.lock()) (*observer)(log_.back());
  }
}

}  // namespace rollscale::sim
