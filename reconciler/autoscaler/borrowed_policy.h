#pragma once

#include <memory>

#include "reconciler/cluster.h"

// spec.metricsFrom: a ScaledObject or an HPA stays the one definition of the metrics and the bounds.
namespace rollscale {

using AutoscalerPointer = std::shared_ptr<const AutoscalerRecord>;

// The Autoscaler with the policy that it borrows, and the lender's state, as the caches have them now. One
// that borrows nothing is returned as it is. If the lender is paused or unusable, it has no metrics.
AutoscalerPointer withBorrowedPolicy(Cluster& home, AutoscalerPointer autoscaler);
// Why this ScaledObject or HPA cannot lend to an Autoscaler with this target, or empty.
std::string whyItCannotLend(const AutoscalerRecord& lender, const WorkloadName& target);
// Whether an HPA is kept from scaling in both directions.
bool isMuted(const autoscaling::Policy& hpa);

}  // namespace rollscale
