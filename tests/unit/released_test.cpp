#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

// The files that 0.1.0 shipped, under the commands that its manual gave. The chart's test has its stored
// objects.
TEST(TheFirstRelease, ItsExamplesAndCommandsStillWork) {
  const Folder folder;
  mustRun({"tar", "-xf", sourcePath("tests/cases/0.1.0/examples.tgz"), "-C", folder / ""});
  const auto run = [&](Arguments command) {
    command.insert(command.begin(), buildPath("rollscale"));
    return mustRun(command);
  };
  const boost::json::value explained =
      yaml(run({"explain", "-f", folder / "examples/blue-green.yaml", "--replicas", "20", "-o", "json"}));
  EXPECT_EQ(at(explained, "/rollouts/0/replicas"), "20");
  EXPECT_THAT(run({"convert", "-f", folder / "examples/cloudbolt.json"}), HasSubstr("burstInto"));
  for (const std::string name :
       {"blue-green", "burst", "day", "federated", "heavy-canary", "idle-canary", "requests", "serverless"}) {
    const boost::json::value played = yaml(run({"simulate", folder / ("examples/" + name + ".scenario.yaml"),
                                                "--report", folder / "report.html", "-o", "json"}));
    for (const std::string figure :
         {"podHours", "overloadedSeconds", "peakPods", "directionChanges", "finalReplicas"})
      EXPECT_NE(at(played, "/policies/0/summary/" + figure), "") << name;
    EXPECT_GT(std::stod(at(played, "/policies/0/summary/podHours")), 0) << name;
  }
}

}  // namespace
}  // namespace rollscale::testing
