#include "reconciler/rollout/write_ledger.h"

namespace rollscale {
namespace {

constexpr int kPatience = 3;
constexpr Duration kStandBack = std::chrono::minutes(5);

}  // namespace

std::optional<Time> WriteLedger::Entry::standsBackUntil() const {
  return overwritten + 1 >= kPatience ? std::optional(at + kStandBack) : std::nullopt;
}

bool WriteLedger::isFor(const RolloutRecord& record) const {
  return uid_ == record.uid && generation_ == record.generation;
}

void WriteLedger::intend(const RolloutView& view, const std::string& replicaSet, Count size) {
  if (!isFor(*view.record)) *this = {};
  uid_ = view.record->uid;
  generation_ = view.record->generation;
  const Time now = view.snapshot.now;
  const auto before = std::ranges::find(view.snapshot.replicaSets, replicaSet, &rollout::ReplicaSet::name);
  const auto last = entries_.find(replicaSet);
  const bool overwritten =
      last != entries_.end() && before->size != last->second.size && now < last->second.at + kStandBack;
  intended_[replicaSet] = {
      .size = size, .overwritten = overwritten ? last->second.overwritten + 1 : 0, .at = now};
}

void WriteLedger::confirm(const std::string& replicaSet, Count size) {
  const auto intention = intended_.find(replicaSet);
  if (intention == intended_.end() || intention->second.size != size) return;
  entries_[replicaSet] = intention->second;
  intended_.erase(intention);
}

std::optional<std::string> WriteLedger::yieldsTo(const RolloutView& view, const rollout::ReplicaSet& set,
                                                 rollout::Mode mode) const {
  const auto found = entries_.find(set.name);
  if (found == entries_.end() || !isFor(*view.record)) return std::nullopt;
  const Entry& entry = found->second;
  const bool fought = set.size != entry.size && entry.standsBackUntil() > view.snapshot.now;
  if (mode == rollout::Mode::Standalone && !fought) return std::nullopt;
  const std::string& manager = *view.recordOf(set).replicasManager;
  return manager.empty() ? "another controller" : manager;
}

std::optional<Time> WriteLedger::nextExpiry(Time now) const {
  std::optional<Time> next;
  for (const auto& [name, entry] : entries_) {
    const std::optional<Time> expiry = entry.standsBackUntil();
    if (expiry > now && (!next || expiry < next)) next = expiry;
  }
  return next;
}

}  // namespace rollscale
