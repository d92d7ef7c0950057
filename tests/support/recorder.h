#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "tests/support/stand_ins.h"

namespace rollscale::testing {

// Every version of every Rollout and ReplicaSet, in the server's own order.
class Recorder {
 public:
  struct Entry {
    k8s::Version version = 0;
    std::chrono::steady_clock::time_point seen;
    bool isRollout = false;
    k8s::Key key;
    std::string owner;  // a ReplicaSet's Rollout, or a Rollout's own name
    std::string hash;
    Count size = 0;
    Count sizeBefore = 0;
    Count available = 0;
    std::string manager;  // of the size
  };

  explicit Recorder(const k8s::Config& config);

  // Those of a namespace, or of all, after a version.
  std::vector<Entry> since(k8s::Version version, const std::string& ns = {});
  std::vector<Entry> resizesSince(k8s::Version version, const std::string& ns = {});
  k8s::Version latest();
  // Waits until nothing has changed for a while, and returns the latest version.
  k8s::Version awaitQuiet(Duration quiet = std::chrono::seconds(1),
                          Duration timeout = std::chrono::minutes(2));

 private:
  void add(const k8s::Field& object, bool isRollout, bool deleted);

  std::mutex mutex_;
  std::map<k8s::Version, Entry> entries_;
  std::map<std::pair<bool, k8s::Key>, Count> sizes_;
  std::unique_ptr<Background> background_;
};

}  // namespace rollscale::testing
