#pragma once

#include <functional>

#include <gtest/gtest.h>

#include "tests/support/recorder.h"

namespace rollscale::testing {

// Whether, in the server's own order, no ReplicaSet write took a Rollout's available pods below
// `promised(replicas)`. Up to a second after a rise in the count, the count before it is the measure.
::testing::AssertionResult keptAvailable(const std::vector<Recorder::Entry>& history,
                                         const std::function<Count(Count)>& promised);

}  // namespace rollscale::testing
