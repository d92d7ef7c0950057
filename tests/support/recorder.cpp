#include "tests/support/recorder.h"

#include <deque>

#include "reconciler/names.h"

namespace rollscale::testing {

Recorder::Recorder(const k8s::Config& config) {
  std::atomic<bool> synced = false;
  background_ = std::make_unique<Background>(config, [this, &synced](Client& client) {
    auto followers = std::make_shared<std::deque<Follower>>();
    followers->emplace_back(client, names::rollouts(),
                            [this](const k8s::Field& object, bool deleted) { add(object, true, deleted); });
    followers->emplace_back(client, names::replicaSets(),
                            [this](const k8s::Field& object, bool deleted) { add(object, false, deleted); });
    client.loop.runUntil([&] { return followers->front().synced() && followers->back().synced(); });
    synced = true;
    return followers;
  });
  while (!synced) sleepFor(Duration(10));
}

void Recorder::add(const k8s::Field& object, bool isRollout, bool deleted) {
  const k8s::Meta meta = k8s::decodeMeta(object);
  const Count size = deleted ? 0 : object["spec"]["replicas"].integer().value_or(1);
  const std::scoped_lock lock(mutex_);
  entries_.try_emplace(meta.version,
                       Entry{.version = meta.version,
                             .seen = std::chrono::steady_clock::now(),
                             .isRollout = isRollout,
                             .key = meta.key(),
                             .owner = isRollout ? meta.name : k8s::controllerOf(object)["name"].text(),
                             .hash = object["metadata"]["labels"][names::kHashLabel].text(),
                             .size = size,
                             .sizeBefore = std::exchange(sizes_[{isRollout, meta.key()}], size),
                             .available = object["status"]["availableReplicas"].integer().value_or(0),
                             .manager = k8s::replicasManager(object)});
}

std::vector<Recorder::Entry> Recorder::since(k8s::Version version, const std::string& ns) {
  const std::scoped_lock lock(mutex_);
  std::vector<Entry> entries;
  for (auto entry = entries_.upper_bound(version); entry != entries_.end(); ++entry) {
    if (ns.empty() || entry->second.key.ns == ns) entries.push_back(entry->second);
  }
  return entries;
}

std::vector<Recorder::Entry> Recorder::resizesSince(k8s::Version version, const std::string& ns) {
  std::vector<Entry> entries = since(version, ns);
  std::erase_if(entries, [](const Entry& entry) { return entry.size == entry.sizeBefore; });
  return entries;
}

k8s::Version Recorder::latest() {
  const std::scoped_lock lock(mutex_);
  return entries_.empty() ? 0 : entries_.rbegin()->first;
}

k8s::Version Recorder::awaitQuiet(Duration quiet, Duration timeout) {
  const auto start = std::chrono::steady_clock::now();
  const bool settled = eventually(
      [&] {
        const std::scoped_lock lock(mutex_);
        return std::chrono::steady_clock::now() -
                   std::max(start, entries_.empty() ? start : entries_.rbegin()->second.seen) >
               quiet;
      },
      timeout);
  if (!settled)
    throw std::runtime_error("writes never stopped; the last was to " + since(latest() - 1).at(0).key.text());
  return latest();
}

}  // namespace rollscale::testing
