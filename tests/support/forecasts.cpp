#include "tests/support/forecasts.h"

#include "reconciler/autoscaler/checkpoint.h"
#include "reconciler/autoscaler/memory_format.h"
#include "reconciler/autoscaler/stored_forecast.h"

namespace rollscale::testing {

boost::json::value storedForecast(const boost::json::value& autoscaler,
                                  const std::function<double(Time)>& demandAt, Time now) {
  const AutoscalerRecord record = decodeAutoscaler(k8s::Field(autoscaler));
  AutoscalerMemory memory;
  alignWithSpec(record, memory);
  forecast::Track track{.subject = memory.forecastSubject};
  for (Time at = now - std::chrono::days(8); at <= now; at += std::chrono::minutes(1))
    observe(track.memory, demandAt(at), track.startUp, at);
  const k8s::Key key = StoredForecast::keyOf(record);
  boost::json::object checkpoint = checkpointObject(record, key.name, encodeTrack(track), now);
  checkpoint["metadata"].as_object()["namespace"] = key.ns;
  return checkpoint;
}

}  // namespace rollscale::testing
