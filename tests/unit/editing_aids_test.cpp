#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/manifest.h"
#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

// The distribution's validator is the judge.
class Schemas : public ::testing::Test {
 protected:
  Result validate(const std::string& format, const std::vector<boost::json::value>& documents) {
    Arguments command{"/usr/bin/python3", "-m", "jsonschema",
                      folder.write("schema.json", runRollscale({"schema", format}).out)};
    for (const boost::json::value& document : documents)
      command.insert(command.end(), {"-i", folder.write(fmt::format("{}.json", command.size()),
                                                        boost::json::serialize(document))});
    return runProgram(command);
  }
  void expectRefused(const std::string& format, const std::string& sound, const std::string& from,
                     const std::string& to) {
    const Result result = validate(format, {yaml(boost::replace_first_copy(sound, from, to))});
    EXPECT_EQ(result.status, 1) << to;
    EXPECT_THAT(result.err, ::testing::Not(HasSubstr("Traceback")));
  }

  Folder folder;
};

TEST_F(Schemas, AcceptOurExamplesAndWhatTheOperatorStored) {
  std::map<std::string, std::vector<boost::json::value>> byKind;
  for (const k8s::Manifest& file :
       k8s::loadManifests({sourcePath("examples"), sourcePath("tests/cases/0.1.0")}))
    file.forEachDocument(
        [&](const k8s::Field& document) { byKind[document["kind"].text()].push_back(document.json()); });
  for (const auto& [format, kind] : {std::pair("autoscaler", "Autoscaler"), {"scenario", "Scenario"}}) {
    ASSERT_GT(byKind[kind].size(), 5);
    const Result result = validate(format, byKind[kind]);
    EXPECT_EQ(result.status, 0) << result.err;
  }
}

TEST_F(Schemas, RefuseSlips) {
  const std::string autoscaler =
      R"({apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: {name: a}, spec: {maxReplicas: 3,
      scaleTargetRef: {kind: A, name: a}, metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 0.5}}}]}})";
  EXPECT_EQ(validate("autoscaler", {yaml(autoscaler)}).status, 0);
  for (const auto& [from, to] :
       {std::pair("0.5", "0"), {"0.5", "5MB"}, {"name: cpu", "name: cpu, nmae: a"}, {"v1alpha1", "v1"}})
    expectRefused("autoscaler", autoscaler, from, to);
  const std::string scenario =
      R"({apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [a], duration: 1d12h, load: 5,
      pods: {noise: 0.1}, events: [{at: 60, do: metricsOutage, for: 1m}]})";
  EXPECT_EQ(validate("scenario", {yaml(scenario)}).status, 0);
  for (const auto& [from, to] :
       {std::pair("1d12h", "1 day"), {"0.1", "15"}, {", for: 1m", ""}, {"metricsOutage", "abort"}})
    expectRefused("scenario", scenario, from, to);
}

// Each shell runs the script that it is given. zsh completes only at a terminal, so its own functions are
// stood in for.
TEST(Completion, OffersCommandsOptionsAndChoicesInEachShell) {
  const Arguments environment{"PATH=" + buildPath("") + ":" + k8s::environment("PATH"),
                              "KUBECONFIG=/nonexistent"};
  const std::map<std::string, std::string> scripts{
      {"bash",
       R"sh(source <(rollscale completion bash); read -ra COMP_WORDS <<<"${{0//=/ = }}"; COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
          _rollscale rollscale; printf '%s\n' "${{COMPREPLY[@]}}" # {0})sh"},
      {"zsh", R"sh(compdef() {{}}; compset() {{}}; _describe() {{ print -l -- ${{${{(P)2}}%%:*}} }}
          source <(rollscale completion zsh); words=({0}); CURRENT=$#words; _rollscale)sh"},
      {"fish", R"sh(rollscale completion fish | source; complete -C '{0}' | cut -f1 | sed 's/.*=//')sh"}};
  for (const auto& [shell, script] : scripts) {
    for (const auto& [typed, offered] : {std::pair("rollscale -n shop ex", "explain\n"),
                                         {"rollscale run --dr", "--dry-run\n"},
                                         {"rollscale run --dry-run --mode st", "standalone\n"},
                                         {"rollscale lint --output=j", "json\n"},
                                         {"rollscale schema s", "scenario\n"}}) {
      EXPECT_EQ(mustRun({shell, "-c", fmt::format(fmt::runtime(script), typed), typed}, environment), offered)
          << shell << ": " << typed;
    }
  }
}

}  // namespace
}  // namespace rollscale::testing
