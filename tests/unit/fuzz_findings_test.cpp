#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "tests/support/fuzz_target.h"
#include "tests/support/process.h"

namespace rollscale::testing {
namespace {

TEST(FuzzFindings, AreRefusedOrRead) {
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("tests/fuzz/findings"))) {
    for (const auto& [name, target] : fuzzTargets())
      EXPECT_NO_THROW(target(k8s::readFile(entry.path()))) << name << " on " << entry.path();
  }
}

}  // namespace
}  // namespace rollscale::testing
