#pragma once

#include <memory>
#include <string>

#include "reconciler/operator.h"

namespace prometheus {
class Histogram;
}

namespace rollscale::cli {

// The operator's Prometheus metrics. All but reaction times are read from it when they are scraped.
class Telemetry {
 public:
  Telemetry();
  ~Telemetry();

  void observeReaction(Duration time);
  [[nodiscard]] std::string render(Operator& rollscale, bool leading) const;

 private:
  std::unique_ptr<prometheus::Histogram> reactions_;
};

}  // namespace rollscale::cli
