#include <sstream>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "cli/explain/inspection.h"
#include "k8sclient/manifests/files.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/records/rollout_record.h"
#include "strategies/rollout/sizing.h"
#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

std::vector<boost::json::value> rowsOf(const std::string& text) {
  std::vector<boost::json::value> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) rows.push_back(boost::json::parse(line));
  return rows;
}

rollout::Snapshot snapshotOf(const boost::json::value& row) {
  const std::string weights = at(row, "/weights").empty()
                                  ? "null"
                                  : fmt::format("{{canary: {{weight: {}}}, stable: {{weight: {}}}}}",
                                                at(row, "/weights/canary"), at(row, "/weights/stable"));
  const RolloutRecord record = decodeRollout(k8s::Field(yaml(fmt::format(
      "{{metadata: {{name: web}}, spec: {{replicas: {}, workloadRef: {{kind: Deployment, name: web}}, "
      "strategy: {{canary: {}}}}},"
      " status: {{currentPodHash: new, stableRS: stable, currentStepIndex: {}, canary: {{weights: {}}}}}}}",
      at(row, "/after/replicas"), at(row, "/canary"), at(row, "/currentStepIndex"), weights))));
  EXPECT_EQ(record.spec.problem, "");
  rollout::Snapshot snapshot{.spec = record.spec, .status = record.status};
  for (const std::string name : {"new", "stable"}) {
    const Count size = std::stoi(at(row, "/before/" + name));
    snapshot.replicaSets.push_back({.name = name, .hash = name, .size = size, .available = size});
  }
  return snapshot;
}

TEST(RecordedCases, CanarySizesAreArgos) {
  const std::vector<boost::json::value> rows =
      rowsOf(k8s::readFile(sourcePath("tests/cases/canary-sizes.jsonl")));
  ASSERT_EQ(rows.size(), 1000);
  for (const boost::json::value& row : rows) {
    rollout::Snapshot snapshot = snapshotOf(row);
    for (int move = 0; move < 200; ++move) {
      for (const rollout::Sizing& sizing : sizeReplicaSets(snapshot)) {
        ASSERT_EQ(std::to_string(sizing.target), at(row, "/after/" + sizing.set->name)) << row;
        rollout::ReplicaSet& set = snapshot.replicaSets[sizing.set->name == "new" ? 0 : 1];
        set.size = set.available = sizing.next;
      }
    }
    for (const rollout::ReplicaSet& set : snapshot.replicaSets)
      EXPECT_EQ(std::to_string(set.size), at(row, "/after/" + set.name)) << row;
  }
}

// One of the things for which the manual says that the default differs from the HPA.
bool hasIrregularPod(const boost::json::value& row) {
  const Time now = k8s::parseTime(at(row, "/now")).value();
  std::ptrdiff_t unsampled = 0;
  for (const boost::json::value& object : row.at("objects").as_array()) {
    if (at(object, "/kind") == "PodMetrics") --unsampled;
    if (at(object, "/kind") != "Pod") continue;
    ++unsampled;
    if (at(object, "/status/conditions/0/status") != "True" ||
        !at(object, "/metadata/deletionTimestamp").empty() ||
        k8s::parseTime(at(object, "/status/conditions/0/lastTransitionTime")) > now - std::chrono::minutes(2))
      return true;
  }
  return unsampled > 0;
}

TEST(RecordedCases, HpaDecisionsAreKubernetes) {
  const std::vector<boost::json::value> rows =
      rowsOf(mustRun({"gzip", "-dc", sourcePath("tests/cases/hpa-decisions.jsonl.gz")}));
  ASSERT_EQ(rows.size(), 600);
  const Folder folder;
  int defaultDiffers = 0;
  for (const boost::json::value& row : rows) {
    SCOPED_TRACE(at(row, "/name"));
    const auto essentials = [](const boost::json::value& answer) {
      return std::array{at(answer, "/autoscalers/0/desiredReplicas"),
                        at(answer, "/autoscalers/0/conditions/1/reason"),
                        at(answer, "/autoscalers/0/conditions/2/reason")};
    };
    const std::array recorded{at(row, "/expect/desiredReplicas"), at(row, "/expect/reasons/ScalingActive"),
                              at(row, "/expect/reasons/ScalingLimited")};
    EXPECT_EQ(essentials(yaml(runRollscale({"explain", "-o", "json", "--now", at(row, "/now"), "-f",
                                            folder.write("case.json", at(row, "/objects"))})
                                  .out)),
              recorded);
    if (at(row, "/objects/0/apiVersion") != "autoscaling/v2") continue;
    boost::json::value objects = row.at("objects");
    objects.at(0).at("apiVersion") = "rollscale.dev/v1alpha1";
    objects.at(0).at("kind") = "Autoscaler";
    std::vector<k8s::Manifest> files;
    files.emplace_back("case", boost::json::serialize(objects));
    if (essentials(cli::inspectFiles(files, {}, {}, k8s::parseTime(at(row, "/now")).value()).json) ==
        recorded)
      continue;
    EXPECT_TRUE(hasIrregularPod(row));
    ++defaultDiffers;
  }
  EXPECT_LE(defaultDiffers, 15);
}

}  // namespace
}  // namespace rollscale::testing
