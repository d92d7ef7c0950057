#pragma once

#include "k8sclient/api/api.h"
#include "reconciler/autoscaler/memory.h"

namespace rollscale {

// A forecast's history is in a second AutoscalerCheckpoint, which is read and written in the background. So
// neither a start nor a scale-down waits for it.
class StoredForecast {
 public:
  [[nodiscard]] static k8s::Key keyOf(const AutoscalerRecord& autoscaler);

  // Whether it is time to read or to write it.
  [[nodiscard]] bool isDue(const AutoscalerRecord& autoscaler, bool mayWrite, Time now) const;
  // A read, until one has been answered. So a failed read never costs the history.
  [[nodiscard]] k8s::Request request(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory,
                                     Time now) const;
  void takeReply(k8s::Method method, const k8s::Response& reply, AutoscalerMemory& memory, Time now);
  // What is stored stays, and is read again if the forecast is turned on again.
  void forget(AutoscalerMemory& memory);
  // Empty unless it has lasted.
  [[nodiscard]] const std::string& failure() const { return *failure_; }

 private:
  enum class Known : std::uint8_t { Nothing, Missing, Exists };
  Known known_ = Known::Nothing;
  int failures_ = 0;  // in a row
  Time dueAt_;
  k8s::Symbol failure_;
};

}  // namespace rollscale
