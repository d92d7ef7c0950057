#pragma once

#include <cstdint>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/api/backoff.h"
#include "k8sclient/api/resource.h"
#include "k8sclient/cache/line_splitter.h"

namespace rollscale::k8s {

struct Query {
  Resource resource;
  std::string ns;  // empty for all namespaces
  std::string labelSelector;
  std::string fieldSelector;
  bool metadataOnly = false;
};

// Receives a collection's contents. A list is one snapshot, to be shown only when it ends.
class WatchSink {
 public:
  virtual ~WatchSink() = default;
  virtual void beginList() = 0;
  virtual void listed(const Field& object) = 0;
  virtual void endList(Version version) = 0;
  virtual void changed(const Field& object) = 0;
  virtual void deleted(const Field& object) = 0;
};

// Keeps a sink up to date: a paged list, then a watch that resumes when it ends and lists again when it must.
// A resource that the server does not have is an empty collection until it arrives.
// It must not be destroyed before the Api is, because a list cannot be cancelled.
class Watcher {
 public:
  Watcher(Api& api, Clock& clock, Query query, WatchSink& sink);

  // Whether a list has been delivered.
  [[nodiscard]] bool synced() const { return synced_; }
  [[nodiscard]] bool live() const { return !lostAt_; }
  // How long the sink has been without a working watch.
  [[nodiscard]] Duration outage() const;
  // Why the last attempt failed. It is empty while all is well, which includes a routine list after a 410.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] const Query& query() const { return query_; }
  [[nodiscard]] bool served() const { return served_; }

 private:
  enum class Resume : std::uint8_t { ByWatching, ByListing };

  void list(const std::string& continueToken);
  void onPage(const Response& response);
  void watch();
  bool onEvent(std::string_view line);
  void onWatchEnd(const Response& response);
  void retry(Resume how, const std::string& problem, Duration atLeast = {});

  Api& api_;
  Clock& clock_;
  Query query_;
  WatchSink& sink_;
  Backoff backoff_;
  std::string version_;
  LineSplitter lines_;
  Handle stream_;
  Handle timer_;
  std::string problem_;
  Duration watchStarted_{};
  std::optional<Duration> lostAt_;
  bool synced_ = false;
  bool served_ = true;
  bool needsSmallPages_ = false;
  bool sawEvent_ = false;
};

}  // namespace rollscale::k8s
