#include "k8sclient/cache/watcher.h"

#include "k8sclient/log.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {
namespace {

using namespace std::chrono_literals;

// Small pages keep the peak memory of a relist near the steady state.
constexpr std::string_view kPageSize = "100";
// After a page that was too large. So many of the largest objects still fit in a reply.
constexpr std::string_view kSmallPageSize = "10";
// HTTP/1.1 has no ping. Asking the server to end each watch soon bounds how long a dead one goes unnoticed.
constexpr Duration kWatchLength = 60s;
constexpr Duration kWatchGrace = 10s;
constexpr Duration kMissingPeriod = 7s;
// The version to resume from has been compacted away, which is routine.
constexpr int kGone = 410;
constexpr Duration kShortestHealthyWatch = 1s;

}  // namespace

Watcher::Watcher(Api& api, Clock& clock, Query query, WatchSink& sink)
    : api_(api),
      clock_(clock),
      query_(std::move(query)),
      sink_(sink),
      backoff_(250ms, 8s),
      lostAt_(clock.uptime()) {
  list({});
}

Duration Watcher::outage() const {
  return lostAt_ ? clock_.uptime() - *lostAt_ : Duration::zero();
}

void Watcher::list(const std::string& continueToken) {
  if (continueToken.empty() && served_) sink_.beginList();
  api_.send({.path = withQuery(query_.resource.collection(query_.ns),
                               {{"labelSelector", query_.labelSelector},
                                {"fieldSelector", query_.fieldSelector},
                                {"limit", needsSmallPages_ ? kSmallPageSize : kPageSize},
                                {"continue", continueToken}}),
             .metadataOnly = query_.metadataOnly,
             .lane = "lists",
             .timeout = 60s},
            [this](const Response& response) { onPage(response); });
}

void Watcher::onPage(const Response& response) {
  if (response.notFound()) {
    if (served_) logInfo("{} is not installed; looking for it now and then", query_.resource.qualifiedName());
    const bool news = std::exchange(served_, false);
    synced_ = true;
    lostAt_.reset();
    problem_.clear();
    if (news) {
      sink_.beginList();
      sink_.endList(0);
    }
    timer_ = clock_.after(jittered(kMissingPeriod, clock_), [this] { list({}); });
    return;
  }
  if (!response.ok()) {
    needsSmallPages_ |= response.status == 0 && response.body.find(kReplyTooLarge) != std::string::npos;
    retry(Resume::ByListing, response.status == kGone ? "" : response.problem());
    return;
  }
  problem_.clear();
  if (!std::exchange(served_, true)) sink_.beginList();
  try {
    const ParsedJson metadata = parseList(response.body, [this](const Field& item) { sink_.listed(item); });
    version_ = metadata["resourceVersion"].required().text();
    if (const std::string token = metadata["continue"].text(); !token.empty()) {
      list(token);
      return;
    }
  } catch (const InputError& error) {
    retry(Resume::ByListing, error.what());
    return;
  }
  synced_ = true;
  lostAt_.reset();
  watch();
  sink_.endList(parseVersion(version_));
}

void Watcher::watch() {
  const auto length = std::chrono::floor<std::chrono::seconds>(jittered(kWatchLength, clock_));
  lines_ = {};
  sawEvent_ = false;
  watchStarted_ = clock_.uptime();
  stream_ = api_.stream(
      {.path = withQuery(query_.resource.collection(query_.ns),
                         {{"labelSelector", query_.labelSelector},
                          {"fieldSelector", query_.fieldSelector},
                          {"watch", "true"},
                          {"allowWatchBookmarks", "true"},
                          {"resourceVersion", version_},
                          {"timeoutSeconds", std::to_string(length.count())}}),
       .metadataOnly = query_.metadataOnly,
       .timeout = length + kWatchGrace},
      [this](std::string_view bytes) {
        lostAt_.reset();
        problem_.clear();
        if (!lines_.feed(bytes, [this](std::string_view line) { return onEvent(line); })) {
          retry(Resume::ByListing, "an event is larger than the limit of 8 MiB");
        }
      },
      [this](const Response& response) { onWatchEnd(response); });
}

bool Watcher::onEvent(std::string_view line) {
  try {
    const ParsedJson event(line);
    const std::string type = event["type"].text();
    const Field object = event["object"];
    if (type == "ERROR") {
      const bool expired = object["code"].integer() == kGone;
      retry(Resume::ByListing, expired ? "" : "the server ended the watch: " + object["message"].text());
      return false;
    }
    version_ = object["metadata"]["resourceVersion"].required().text();
    sawEvent_ = true;
    if (type == "DELETED") {
      sink_.deleted(object);
    } else if (type != "BOOKMARK") {
      sink_.changed(object);
    }
    return true;
  } catch (const InputError& error) {
    retry(Resume::ByListing, error.what());
    return false;
  }
}

void Watcher::onWatchEnd(const Response& response) {
  const bool lasted = clock_.uptime() - watchStarted_ >= kShortestHealthyWatch;
  const bool endedWell = response.ok() && (lasted || sawEvent_);
  if (lasted || endedWell) backoff_.reset();
  if (endedWell) {
    watch();
  } else if (response.status == kGone) {
    retry(Resume::ByListing, "");
  } else if (response.ok()) {
    retry(Resume::ByListing, "the watch ended at once");
  } else {
    // Streams that keep being cut may never get through their backlog, which one list makes up for.
    const bool cutShort = !lostAt_ && !lasted;
    const bool resumable = (response.status == 0 && !cutShort) || response.status == 429;
    retry(resumable ? Resume::ByWatching : Resume::ByListing, response.problem(),
          response.retryAfter.value_or(Duration::zero()));
  }
}

void Watcher::retry(Resume how, const std::string& problem, Duration atLeast) {
  if (problem.empty())
    logInfo("watching {}: too old resource version; listing again", query_.resource.qualifiedName());
  if (!problem.empty() && problem != problem_)
    logWarning("watching {}: {}; retrying", query_.resource.qualifiedName(), problem);
  problem_ = problem;
  lostAt_ = lostAt_.value_or(clock_.uptime());
  stream_.reset();
  timer_ = clock_.after(std::max(atLeast, backoff_.next(clock_)),
                        [this, how] { how == Resume::ByWatching ? watch() : list({}); });
}

}  // namespace rollscale::k8s
