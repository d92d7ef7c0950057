#pragma once

#include <cstdint>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/objects/object.h"

namespace rollscale::k8s {

struct Event {
  enum class Type : std::uint8_t { Normal, Warning };
  std::string apiVersion;
  std::string kind;
  Key object;
  std::string uid;
  Type type = Type::Normal;
  std::string reason;
  std::string message;
};

// Posts Events in the background lane. When too many are waiting it drops them, and never holds up a write.
class EventRecorder {
 public:
  EventRecorder(Api& api, Clock& clock, std::string component)
      : api_(api), clock_(clock), component_(std::move(component)) {}

  void record(const Event& event);
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  Api& api_;
  Clock& clock_;
  std::string component_;
  std::size_t waiting_ = 0;
  std::uint64_t dropped_ = 0;
  std::int64_t lastSerial_ = 0;
  int lastRefusal_ = 0;
};

}  // namespace rollscale::k8s
