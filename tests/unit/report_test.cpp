#include "cli/simulate/report.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "simulator/scenario/scenario_format.h"
#include "tests/support/client.h"
#include "tests/support/scenes.h"

namespace rollscale::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Reports : public ::testing::Test {
 protected:
  std::string writeScenario(const std::string& fields) {
    folder.write("web.yaml", k8s::readFile(sourcePath("examples/web.yaml")));
    return folder.write(
        "s.yaml", "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, pods: {}, manifests: [web.yaml], " +
                      fields + "}");
  }
  std::string reportOn(const std::string& scenario) {
    EXPECT_EQ(runRollscale({"simulate", scenario, "--report", folder / "report.html"}).status, 0);
    return k8s::readFile(folder / "report.html");
  }

  Folder folder;
};

TEST_F(Reports, KeepTextAsText) {
  EXPECT_THAT(reportOn(writeScenario("title: '<script>x</script>', duration: 1m, load: 1")),
              AllOf(HasSubstr("&#60;script&#62;"), Not(HasSubstr("<script>"))));
}

TEST_F(Reports, NeverReplaceAnInputOrAnotherKindOfFile) {
  const std::string load = folder.write("load.html", "0,1\n60,2\n");
  const std::string scenario = writeScenario("load: {csv: load.html}");
  std::filesystem::create_symlink(scenario, folder / "link.html");
  for (const std::string& path :
       {scenario, load, folder / "link.html", folder / "./web.yaml", folder.write("notes.txt", "mine")}) {
    const std::string before = k8s::readFile(path);
    const Result result = runRollscale({"simulate", scenario, "--report", path});
    EXPECT_EQ(result.status, 2) << path;
    EXPECT_THAT(result.err, HasSubstr("--report would replace"));
    EXPECT_EQ(k8s::readFile(path), before);
  }
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(runRollscale({"simulate", scenario, "--report", folder / "plain"}).status, 0);
}

TEST_F(Reports, AreWrittenThoughStandardOutputIsClosed) {
  runProgram({"sh", "-c", R"("$0" simulate "$1" --report "$2" >&-)", buildPath("rollscale"),
              writeScenario("duration: 1m, load: 1"), folder / "report.html"});
  EXPECT_THAT(k8s::readFile(folder / "report.html"), HasSubstr("</html>"));
}

TEST_F(Reports, HaveTheDatesOfTheirLoad) {
  folder.write("load.csv", "time,load\n2026-03-07 23:00,1\n2026-03-08 01:00,2\n");
  EXPECT_THAT(reportOn(writeScenario("load: {csv: load.csv}, events: [{at: 90m, do: deploy}]")),
              AllOf(HasSubstr(">23:30<"), HasSubstr(">Mar 08<"), HasSubstr("2026-03-08 00:30:00 UTC")));
}

TEST_F(Reports, LabelLoadsOfAnySize) {
  EXPECT_THAT(reportOn(writeScenario("duration: 1m, load: 2000000")),
              AllOf(HasSubstr(">500k<"), HasSubstr(">1.5M<")));
  EXPECT_THAT(reportOn(writeScenario("duration: 1m, load: 5e-324")), HasSubstr(">1<"));
}

TEST_F(Reports, NameThePodsThatTheHpaMultipliesBy) {
  EXPECT_THAT(reportOn(sourcePath("examples/heavy-canary.scenario.yaml")),
              ::testing::ContainsRegex("% across [0-9]+ pods against"));
}

TEST_F(Reports, ListEveryEntry) {
  const sim::Scenario scenario =
      scenarioOf({.policy = "maxReplicas: 10", .load = "1", .deployAt = "", .duration = "1m"});
  sim::Outcome outcome = play(scenario, scenario.contenders[0]);
  for (int entry = 0; entry < 6000; ++entry)
    outcome.timeline.push_back({.at = 1min, .text = fmt::format("entry {}", entry)});
  EXPECT_THAT(cli::renderReport(scenario, {outcome}), HasSubstr(">entry 5999<"));
}

// Ten hours have more moments than frames. 8000 requests on 4 pods are 2000m each, against a target of 80m.
TEST(Frames, KeepASpikeOfFiveSeconds) {
  const sim::Outcome outcome =
      playOurs({.policy = "minReplicas: 4, maxReplicas: 4",
                .replicas = 4,
                .load = "[{at: 0s, requests: 8}, {at: 3605s, requests: 8000}, {at: 3610s, requests: 8}]",
                .pods = "cpuPerRequest: 1m",
                .deployAt = "",
                .duration = "10h"});
  EXPECT_LE(outcome.frames.size(), 3001);
  const sim::Frame& frame = frameAt(outcome, 1h);
  EXPECT_EQ(frame.load, 8000);
  EXPECT_TRUE(frame.overloaded);
  EXPECT_EQ(frame.groups.at(0).ratio, 25);
}

// The first pool has 150m of a core against a cpuMax of 20%, and a cpuMin of 10%. The second has 50% and 20%.
TEST(Frames, JudgeEachPoolByItsOwnThresholds) {
  const sim::Scenario scenario = sim::readScenario(
      k8s::Manifest::load(sourcePath("examples/burst.scenario.yaml")), sourcePath("examples"));
  const sim::Outcome outcome = play(scenario, scenario.contenders[0]);
  EXPECT_DOUBLE_EQ(outcome.frames[0].groups.at(0).ratio.value_or(0), 0.75);
  EXPECT_DOUBLE_EQ(outcome.bands.at("on-premises").low, 0.5);
  EXPECT_DOUBLE_EQ(outcome.bands.at("cloud").low, 0.4);
}

// The HPA aims for 10%, but the same pods have a cpuMax of 20% under the other policy.
TEST(Frames, JudgeAWorkloadAlikeInAndOutOfAPool) {
  const sim::Scenario scenario = sim::readScenario(
      {"scenario",
       R"({apiVersion: rollscale.dev/v1alpha1, kind: Scenario, duration: 1m, load: 150, pods: {cpuPerRequest: 1m},
        manifests: [burst.yaml, {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: hpa},
          spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tier-on-premises}, maxReplicas: 2,
                 targetCPUUtilizationPercentage: 10}}]})"},
      sourcePath("examples"));
  ASSERT_EQ(scenario.contenders.size(), 2);
  for (const sim::Contender& contender : scenario.contenders)
    EXPECT_DOUBLE_EQ(play(scenario, contender).frames[0].groups.at(0).ratio.value_or(0), 0.75)
        << contender.label;
}

}  // namespace
}  // namespace rollscale::testing
