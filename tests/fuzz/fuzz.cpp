#include <cstddef>

#include "tests/support/fuzz_target.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  rollscale::testing::parseEveryWay({bytes, size});
  return 0;
}
