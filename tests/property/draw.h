#pragma once

#include <rapidcheck.h>

#include "strategies/units.h"

namespace rollscale::testing {

// A number from `least` to `most`, over the whole range from the first case on. It shrinks towards `least`.
inline Count draw(Count least, Count most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

}  // namespace rollscale::testing
