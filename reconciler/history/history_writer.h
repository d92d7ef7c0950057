#pragma once

#include <boost/json/fwd.hpp>

#include "reconciler/history/pages.h"

namespace rollscale {

// The part of an Autoscaler's history that is still being written.
class HistoryWriter {
 public:
  // Learns where the history stands from the stored checkpoint, which is null if there is none. Nothing is
  // written until then, so that a failed read costs no page. `isOurs` is false for a namesake's.
  void learn(const k8s::Field& checkpoint, bool isOurs = true);
  // The checkpoint's field `history`, as a merge patch.
  boost::json::object takePatch();

  std::vector<HistoryEntry> news;  // not yet in any page

 private:
  std::vector<HistoryPage> pages_;  // the last, and full ones that are not known to be stored
  bool hasLearned_ = false;
  bool replacesAnother_ = false;
};

}  // namespace rollscale
