#pragma once

#include <algorithm>
#include <unordered_set>

#include "k8sclient/cache/store.h"
#include "k8sclient/cache/watcher.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {

// Keeps a Store in step with the server, and never lets a record go back to an older version.
// An object that cannot be decoded is left out, and affects no other.
template <typename Record>
class Cache final : private WatchSink {
 public:
  using Decoder = Record (*)(const Field&);

  // `onListed` runs after each complete list.
  Cache(Api& api, Clock& clock, Query query, Store<Record>& store, Decoder decode,
        std::function<void()> onListed)
      : store_(store),
        decode_(decode),
        onListed_(std::move(onListed)),
        watcher_(api, clock, std::move(query), *this) {}

  [[nodiscard]] const Watcher& watcher() const { return watcher_; }

  // Takes in the reply to a read or a write, so that the next decision need not wait for the watch.
  // Returns false if it could not be read.
  bool absorb(const Field& object) {
    const Pointer record = tryDecode(object);
    // The watch has passed this version, so the store knows better, even if that is that it was deleted.
    if (record && record->meta.version > watched_) {
      if (listing_) absorbed_.push_back(record);
      putIfNewer(record);
    }
    return record != nullptr;
  }

 private:
  using Pointer = typename Store<Record>::Pointer;

  Pointer tryDecode(const Field& object) const {
    try {
      return std::make_shared<const Record>(decode_(object));
    } catch (const InputError& error) {
      logWarning("ignoring {} {}/{}: {}", watcher_.query().resource.qualifiedName(),
                 object["metadata"]["namespace"].text(), object["metadata"]["name"].text(), error.what());
      return nullptr;
    }
  }

  void putIfNewer(const Pointer& record) {
    const Pointer known = store_.find(*record->meta.ns, record->meta.name);
    if (!known || known->meta.version < record->meta.version) store_.put(record);
  }

  void beginList() override {
    listing_ = true;
    listed_.clear();
    absorbed_.clear();
  }

  // Unchanged records are shared with the store, so a relist does not double its size.
  void listed(const Field& object) override {
    const Meta meta = decodeMeta(object);
    Pointer record = store_.find(*meta.ns, meta.name);
    if (!record || record->meta.version != meta.version) record = tryDecode(object);
    if (record) listed_.push_back(std::move(record));
  }

  // The list is the truth even if its versions are lower, as they are after etcd is restored from a backup.
  void endList(Version version) override {
    listing_ = false;
    watched_ = version;
    std::erase_if(absorbed_, [&](const Pointer& record) { return record->meta.version <= version; });
    std::unordered_set<const Record*> present;
    for (const auto* records : {&listed_, &absorbed_}) {
      for (const Pointer& record : *records) {
        if (store_.find(*record->meta.ns, record->meta.name) != record) store_.put(record);
        present.insert(record.get());
      }
    }
    std::vector<Pointer> gone;
    for (const Pointer& record : store_.all()) {
      if (!present.contains(record.get())) gone.push_back(record);
    }
    for (const Pointer& record : gone) store_.erase(*record->meta.ns, record->meta.name);
    listed_ = std::vector<Pointer>();
    absorbed_.clear();
    onListed_();
  }

  void changed(const Field& object) override {
    const Meta meta = decodeMeta(object);
    watched_ = meta.version;
    const Pointer known = store_.find(*meta.ns, meta.name);
    if (known && known->meta.version >= meta.version) return;
    if (const Pointer record = tryDecode(object)) {
      store_.put(record);
    } else {
      store_.erase(*meta.ns, meta.name);
    }
  }

  void deleted(const Field& object) override {
    const Meta meta = decodeMeta(object);
    watched_ = meta.version;
    const Pointer known = store_.find(*meta.ns, meta.name);
    if (known && known->meta.version <= meta.version) store_.erase(*meta.ns, meta.name);
  }

  Store<Record>& store_;
  Decoder decode_;
  std::function<void()> onListed_;
  std::vector<Pointer> listed_;
  std::vector<Pointer> absorbed_;
  Version watched_ = 0;
  bool listing_ = false;
  Watcher watcher_;  // last, because it starts listing at once
};

}  // namespace rollscale::k8s
