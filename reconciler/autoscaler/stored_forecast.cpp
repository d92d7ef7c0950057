#include "reconciler/autoscaler/stored_forecast.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/log.h"
#include "reconciler/autoscaler/checkpoint.h"
#include "reconciler/autoscaler/memory_format.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

// A crash leaves a gap of up to this long in the history, which the forecast reads around.
constexpr Duration kForecastSavePeriod = std::chrono::minutes(30);
constexpr int kQuickRetries = 3;

}  // namespace

// The uid keeps it apart from the checkpoints of all Autoscalers, and from a namesake's forecast.
k8s::Key StoredForecast::keyOf(const AutoscalerRecord& autoscaler) {
  return {.ns = *autoscaler.meta.ns, .name = "forecast-" + autoscaler.uid};
}

bool StoredForecast::isDue(const AutoscalerRecord& autoscaler, bool mayWrite, Time now) const {
  return autoscaler.forecast != forecast::Mode::Disabled && now >= dueAt_ &&
         (mayWrite || known_ == Known::Nothing);
}

k8s::Request StoredForecast::request(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory,
                                     Time now) const {
  const k8s::Key key = keyOf(autoscaler);
  k8s::Request request{.path = names::checkpoints().object(key)};
  if (known_ != Known::Nothing)
    request = storingRequest(key, known_ == Known::Exists,
                             checkpointObject(autoscaler, key.name, encodeTrack(memory.tracks.at(0)), now));
  request.lane = k8s::kBackgroundLane;
  return request;
}

void StoredForecast::takeReply(k8s::Method method, const k8s::Response& reply, AutoscalerMemory& memory,
                               Time now) {
  const bool isRead = method == k8s::Method::Get;
  // The forecast was turned off meanwhile.
  if (!isRead && known_ == Known::Nothing) return;
  const bool isAnswered = reply.ok() || (isRead && reply.notFound());
  if (!isRead && (reply.notFound() || reply.conflict()))
    known_ = reply.conflict() ? Known::Exists : Known::Missing;
  if (!isAnswered) {
    if (++failures_ < kQuickRetries) return;
    dueAt_ = now + std::chrono::minutes(2);
    failure_ = k8s::Symbol(
        fmt::format("the forecast's history cannot be {}: {}", isRead ? "read" : "stored", reply.problem()));
    return;
  }
  known_ = reply.ok() ? Known::Exists : Known::Missing;
  failures_ = 0;
  failure_ = {};
  dueAt_ = now + kForecastSavePeriod;
  if (!isRead) return;
  memory.tracks.assign(1, {});
  // One that keeps being restarted must still come to store it.
  dueAt_ = now + (kForecastSavePeriod / 6);
  try {
    if (!reply.ok()) return;
    const k8s::ParsedJson stored(reply.body);
    memory.tracks[0] = decodeTrack(checkedMemoryIn(stored.root()));
    dueAt_ = std::max(dueAt_, std::min(stored["savedAt"].time().value_or(now), now) + kForecastSavePeriod);
  } catch (const k8s::InputError& error) {
    k8s::logWarning("a forecast starts without its history, because {}", error.what());
  }
}

void StoredForecast::forget(AutoscalerMemory& memory) {
  *this = {};
  memory.tracks.clear();
}

}  // namespace rollscale
