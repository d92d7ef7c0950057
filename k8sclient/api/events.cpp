#include "k8sclient/api/events.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/api/resource.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/timestamp.h"

namespace rollscale::k8s {

void EventRecorder::record(const Event& event) {
  constexpr std::size_t kMaxWaiting = 2000;
  constexpr std::size_t kLongestNamePrefix = 230;
  if (waiting_ >= kMaxWaiting) {
    ++dropped_;
    return;
  }
  const Time now = clock_.now();
  lastSerial_ = std::max(lastSerial_ + 1, std::chrono::nanoseconds(now.time_since_epoch()).count());
  const boost::json::value body{
      {"apiVersion", "v1"},
      {"kind", "Event"},
      {"metadata",
       {{"name", fmt::format("{}.{:x}", event.object.name.substr(0, kLongestNamePrefix), lastSerial_)}}},
      {"involvedObject",
       {{"apiVersion", event.apiVersion},
        {"kind", event.kind},
        {"namespace", event.object.ns},
        {"name", event.object.name},
        {"uid", event.uid}}},
      {"type", event.type == Event::Type::Normal ? "Normal" : "Warning"},
      {"reason", event.reason},
      {"message", event.message},
      {"source", {{"component", component_}}},
      {"firstTimestamp", formatTime(now)},
      {"lastTimestamp", formatTime(now)},
      {"count", 1},
  };
  ++waiting_;
  api_.send({.method = Method::Post,
             .path = Resource{.apiVersion = "v1", .plural = "events"}.collection(event.object.ns),
             .body = boost::json::serialize(body),
             .lane = std::string(kBackgroundLane)},
            [this](const Response& response) {
              --waiting_;
              if (response.ok()) return;
              ++dropped_;
              if (std::exchange(lastRefusal_, response.status) != response.status) {
                logWarning("an Event was lost: {}", response.problem());
              }
            });
}

}  // namespace rollscale::k8s
