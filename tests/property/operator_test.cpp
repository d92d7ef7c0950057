#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "simulator/harness/harness.h"

namespace rollscale::harness {
namespace {

RC_GTEST_PROP(Operator, KeepsItsInvariantsThenConvergesAndFallsSilent, ()) {
  if (const auto violation = findViolation(*scripts())) RC_FAIL(*violation);
}

}  // namespace
}  // namespace rollscale::harness
