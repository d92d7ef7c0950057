#pragma once

#include <span>

#include "cli/html/markup.h"
#include "simulator/scenario/run.h"

// The plots of the `simulate` report and of the dashboard.
namespace rollscale::cli {

// Plots that stand side by side share their scales.
struct Scales {
  Duration length{1};
  double load = 1;
  double pods = 1;
  double ratio = 1.25;

  void cover(const sim::Outcome& outcome);
};

Html plotLoad(const sim::Outcome& outcome, const Scales& scales);
Html plotPods(const sim::Outcome& outcome, const Scales& scales);
Html plotUtilization(const sim::Outcome& outcome, const Scales& scales);

}  // namespace rollscale::cli
