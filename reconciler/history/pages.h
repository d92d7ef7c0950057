#pragma once

#include <span>
#include <vector>

#include "k8sclient/api/api.h"
#include "k8sclient/objects/field.h"
#include "reconciler/history/entry.h"

// A checkpoint's history is a ring of compressed pages. A merge patch replaces one page, so the operator
// holds and sends only the last, and the oldest is dropped by being written over.
namespace rollscale {

inline constexpr Count kHistoryPages = 12;
inline constexpr std::size_t kMaxPageBytes = 4096;

struct HistoryPage {
  Count number = 0;
  std::string packed;
  bool operator==(const HistoryPage&) const = default;
};

// Oldest first. Throws InputError.
std::vector<HistoryPage> pagesIn(const k8s::Field& checkpoint);
// Fills the last page, and begins others as needed.
void appendEntries(std::span<const HistoryEntry> entries, std::vector<HistoryPage>& pages);

struct StoredHistory {
  std::vector<HistoryEntry> entries;
  Time savedAt;
  bool olderWereDropped = false;
  Count damagedPages = 0;
};
StoredHistory readHistory(const k8s::Field& checkpoint);
// From the reply to a read of an Autoscaler's checkpoint. It is empty if there is none, or only a namesake's.
// Throws if the read failed.
StoredHistory readHistory(const k8s::Response& reply, const std::string& autoscalerUid);

}  // namespace rollscale
