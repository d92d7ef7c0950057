#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <boost/json/value.hpp>

#include "k8sclient/objects/object.h"
#include "k8sclient/objects/selector.h"

namespace rollscale::sim {

// One version of an object.
class Stored {
 public:
  Stored(std::string kindPlural, boost::json::value object);

  [[nodiscard]] k8s::Field fields() const { return k8s::Field(value); }
  [[nodiscard]] const std::string& text() const;

  std::string plural;
  boost::json::value value;
  k8s::Key key;
  k8s::Labels labels;
  k8s::Version version;

 private:
  mutable std::string text_;
};
using StoredPointer = std::shared_ptr<const Stored>;

struct Author {
  std::string manager;
  bool guarded = false;  // the write named a resourceVersion
};

struct Change {
  StoredPointer before;  // null on creation
  StoredPointer after;   // null on deletion
  k8s::Version version = 0;
  Author author;
  [[nodiscard]] const Stored& object() const { return *(after ? after : before); }
};

// Versioned objects and the log of their changes: what etcd is to an API server.
class ObjectStore {
 public:
  using Objects = std::map<k8s::Key, StoredPointer>;
  using Observer = std::function<void(const Change&)>;

  explicit ObjectStore(k8s::Clock& clock) : clock_(clock) {}

  [[nodiscard]] StoredPointer find(const std::string& plural, const k8s::Key& key) const;
  const Objects& all(const std::string& plural) { return objects_[plural]; }

  // Stores an object exactly as it is given, but for its version.
  StoredPointer load(const std::string& plural, boost::json::value object, const Author& author = {});
  StoredPointer create(const std::string& plural, boost::json::value object, const Author& author);
  // A merge patch. One that changes nothing makes no new version.
  StoredPointer patch(const StoredPointer& object, const boost::json::value& patch, const Author& author);
  void erase(const StoredPointer& object, const Author& author);

  // Observers must not write; they can set a timer to.
  [[nodiscard]] k8s::Handle observe(Observer observer);
  [[nodiscard]] k8s::Version version() const { return version_; }
  // Replays what came after a version. Returns false if the log no longer reaches back that far.
  [[nodiscard]] bool replay(k8s::Version since, const Observer& observer) const;
  void compact() { log_.clear(); }

  std::size_t logLength = 1000;

 private:
  void publish(Change change);

  k8s::Clock& clock_;
  std::map<std::string, Objects> objects_;
  std::deque<Change> log_;
  std::vector<std::weak_ptr<Observer>> observers_;
  k8s::Version version_ = 1;
};

}  // namespace rollscale::sim
