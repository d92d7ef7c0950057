#pragma once

#include <array>

#include <boost/json/value.hpp>

#include "cli/output.h"
#include "strategies/autoscaling/policy.h"

// What `tune` may change in a policy.
namespace rollscale::cli {

inline constexpr std::array kUpWindowSeconds{0, 30, 60, 120};
inline constexpr std::array kDownWindowSeconds{0, 60, 120, 300, 600, 900, 1800, 3600};

struct Pace {
  int percent = 0;  // 0 for the policy's own
  int pods = 0;
  int periodSeconds = 0;
};
inline constexpr std::array kUpPaces{Pace{900, 20, 15}, Pace{}, Pace{50, 2, 60}, Pace{20, 1, 60}};
inline constexpr std::array kDownPaces{Pace{100, 0, 15}, Pace{}, Pace{10, 0, 60}, Pace{10, 0, 300},
                                       Pace{5, 0, 900}};

// The first and the last are numbers, and the rest are positions in the lists above.
struct Settings {
  int targetPercent = 100;  // of the highest target that makes sense
  int upWindow = 0;
  int upPace = 1;
  int downWindow = 3;
  int downPace = 1;
  Count minReplicas = 1;
  auto operator<=>(const Settings&) const = default;
};

// The one whose target is changed: CPU, or else the first that follows the load. Throws InputError if there
// is none.
std::size_t metricToTune(const autoscaling::Policy& policy);

// An HPA or an Autoscaler with these settings, and all else as it is. `policy` is what it says now, and
// `headroom` is how many times its target is the highest that makes sense.
boost::json::value withSettings(boost::json::value object, const autoscaling::Policy& policy, double headroom,
                                const Settings& settings);

// The target, the minimum, and the rules for scaling up and down.
Lines describeSettings(const boost::json::value& autoscaler);

}  // namespace rollscale::cli
