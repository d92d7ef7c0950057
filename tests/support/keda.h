#pragma once

#include "tests/support/control_plane.h"

namespace rollscale::testing {

// Whether KEDA_OPERATOR is set. KEDA_ADAPTER and KEDA_CRDS must be too.
bool hasKeda();
// Installs the real KEDA's CRDs, and starts its operator and its metrics adapter, with the HPA controller.
// They listen on all interfaces, so this needs a private network.
std::vector<std::unique_ptr<Process>> startKeda(ControlPlane& plane, const Arguments& hpaFlags);

}  // namespace rollscale::testing
