#include <iostream>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/completion.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/field.h"

namespace rollscale::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

struct AllFlags {
  CommonFlags common;
  RunFlags run;
  ExplainFlags explain;
  ConvertFlags convert;
  LintFlags lint;
  SimulateFlags simulate;
  TuneFlags tune;
  ReleaseFlags release;
  PinFlags pin;
  HistoryFlags history;
  SurveyFlags survey;
  DashboardFlags dashboard;
  std::string schema;
  std::string shell;
};

CLI::Option* addChoice(CLI::App& command, const std::string& names, std::string& value,
                       const std::vector<std::string>& choices, const std::string& help) {
  return command.add_option(names, value, help)->check(CLI::IsMember(choices))->capture_default_str();
}

CLI::Option* addFiles(CLI::App& command, std::vector<std::string>& files, const std::string& help) {
  return command.add_option("-f,--filename", files, help)->type_name("FILE");
}

// As in kubectl, these may stand before or after the command.
void addCommon(CLI::App& command, CommonFlags& flags) {
  const std::string group = "Cluster";
  command
      .add_option("--kubeconfig", flags.kubeconfig,
                  "The kubeconfig file; by default the one that kubectl uses")
      ->type_name("FILE")
      ->group(group);
  command.add_option("--context", flags.context, "The kubeconfig context")->group(group);
  command.add_option("-n,--namespace", flags.ns, "Only this namespace")->type_name("NAMESPACE")->group(group);
  command.add_flag("-A,--all-namespaces", flags.allNamespaces, "All namespaces")->group(group);
}

void addOtherServers(CLI::App& command, CommonFlags& flags) {
  command
      .add_option("--member", flags.members,
                  "A kubeconfig context that pools may use, and the namespaces that may use it")
      ->type_name("CONTEXT=NS,NS")
      ->allow_extra_args(false);
  command
      .add_option("--member-kubeconfig", flags.memberKubeconfig,
                  "The file with the members' contexts; by default --kubeconfig")
      ->type_name("FILE");
  command
      .add_option("--prometheus-servers", flags.prometheusServers, "The servers that Autoscalers may query")
      ->type_name("FILE");
}

void addRun(CLI::App& command, AllFlags& all) {
  RunFlags& flags = all.run;
  addChoice(command, "--mode", flags.mode, {"sidecar", "standalone"},
            "Beside a rollout controller, or in its place");
  command.add_flag("--dry-run", flags.dryRun, "Log the writes instead of making them");
  command.add_option("-l,--selector", flags.selector,
                     "Act only on Rollouts and Autoscalers with these labels");
  command.add_option("--instance-id", flags.instanceId,
                     "The --instance-id of the Argo controller that this runs beside");
  command
      .add_option("--listen", flags.listen, "Where to serve /healthz, /readyz and /metrics; \"\" for nowhere")
      ->capture_default_str();
  command.add_flag("--leader-elect", flags.leaderElect, "Write only while holding a Lease");
  command.add_option("--lease", flags.lease, "The Lease, as NAME or NAMESPACE/NAME")->capture_default_str();
  addOtherServers(command, all.common);
  addChoice(command, "--log-level", flags.logLevel, {"info", "warning"}, "The least that is logged");
  addChoice(command, "--log-format", flags.logFormat, {"text", "json"}, "How it is logged");
  command.callback([&all] { run(all.common, all.run); });
}

void addExplain(CLI::App& command, AllFlags& all) {
  ExplainFlags& flags = all.explain;
  command.add_option("name", flags.name, "A Rollout, an autoscaler or its target; by default all")
      ->type_name("NAME");
  addFiles(command, flags.files,
           "Read these files or folders, or - for standard input, instead of a cluster");
  command.add_option("--now", flags.now, "The time at which to judge the files")->type_name("TIME");
  command.add_option("--replicas", flags.replicas, "What if each Rollout had this count?")
      ->check(CLI::Range(0, std::numeric_limits<std::int32_t>::max()));
  addChoice(command, "-o,--output", flags.output, {"text", "json", "yaml"}, "The output format");
  addOtherServers(command, all.common);
  command.callback([&all] { explain(all.common, all.explain); });
}

void addConvert(CLI::App& command, AllFlags& all) {
  addFiles(command, all.convert.files, "Files or folders, or - for standard input")->required();
  addChoice(command, "--to", all.convert.to, {"autoscaler", "hpa"}, "What to print");
  command.add_flag("--metrics-from", all.convert.metricsFrom,
                   "Keep each HPA and ScaledObject, as its Autoscaler's metricsFrom");
  command
      .add_flag("--replace-keda", all.convert.replaceKeda,
                "Turn a ScaledObject's triggers into metrics, so that it can be deleted")
      ->excludes("--metrics-from");
  addChoice(command, "-o,--output", all.convert.output, {"yaml", "json"}, "The output format");
  command.callback([&all] { convert(all.common, all.convert); });
}

void addLint(CLI::App& command, AllFlags& all) {
  addFiles(command, all.lint.files, "Files or folders, or - for standard input")->required();
  addChoice(command, "-o,--output", all.lint.output, {"text", "json"}, "The output format");
  command.callback([&all] { lint(all.common, all.lint); });
}

void addScenario(CLI::App& command, SimulateFlags& flags) {
  command.add_option("scenario", flags.scenario, "A scenario file")->type_name("FILE")->required();
  command
      .add_option("--prometheus-servers", flags.prometheusServers,
                  "The servers that its load may be read from")
      ->type_name("FILE");
  command.add_option("--report", flags.report, "Also write an HTML page with plots")->type_name("FILE.html");
}

void addSimulate(CLI::App& command, AllFlags& all) {
  addScenario(command, all.simulate);
  addChoice(command, "-o,--output", all.simulate.output, {"text", "json", "yaml"}, "The output format");
  command.callback([&all] { simulate(all.simulate); });
}

void addTune(CLI::App& command, AllFlags& all) {
  addScenario(command, all.tune);
  command
      .add_option("--overload", all.tune.overload,
                  "The budget of overloaded time, as a percentage such as 0.1% or as a time a day such as "
                  "90s; by default it improves on both cost and overload")
      ->type_name("BUDGET");
  command.add_option("--policy", all.tune.policy,
                     "Part of the name that simulate gives the policy; by default the first");
  addChoice(command, "-o,--output", all.tune.output, {"text", "json", "yaml"},
            "The output format; yaml is the recommended policy alone");
  command.callback([&all] { tune(all.tune); });
}

void addRelease(CLI::App& command, AllFlags& all) {
  command.add_option("name", all.release.name, "A Rollout")->type_name("NAME")->required();
  if (command.get_name() == "promote")
    command.add_flag("--full", all.release.full, "Skip all remaining steps and pauses");
  command.callback([&all, verb = command.get_name()] {
    all.release.verb = verb;
    steerRelease(all.common, all.release);
  });
}

void addPin(CLI::App& command, AllFlags& all) {
  constexpr std::int32_t kMost = std::numeric_limits<std::int32_t>::max();
  PinFlags& flags = all.pin;
  command.add_option("name", flags.name, "An Autoscaler or its target")->type_name("NAME")->required();
  command.add_option("--min", flags.min, "The fewest replicas; it may pass maxReplicas")
      ->check(CLI::Range(1, kMost));
  command.add_option("--max", flags.max, "The most replicas")->check(CLI::Range(1, kMost));
  command.add_option("--for", flags.duration, "When it expires, such as 90m, 2h or 3d")
      ->type_name("DURATION")
      ->required();
  command.add_option("--reason", flags.reason, "Why, for status and Events");
  command.callback([&all] { pin(all.common, all.pin); });
}

void addUnpin(CLI::App& command, AllFlags& all) {
  command.add_option("name", all.pin.name, "An Autoscaler or its target")->type_name("NAME")->required();
  command.callback([&all] { unpin(all.common, all.pin.name); });
}

void addHistory(CLI::App& command, AllFlags& all) {
  HistoryFlags& flags = all.history;
  command.add_option("name", flags.name, "An Autoscaler or its target")->type_name("NAME")->required();
  command.add_option("--since", flags.since, "Only this far back, such as 12h or 7d")->type_name("DURATION");
  addChoice(command, "-o,--output", flags.output, {"text", "json", "yaml"}, "The output format");
  command.callback([&all] { history(all.common, all.history); });
}

void addSurvey(CLI::App& command, AllFlags& all) {
  SurveyFlags& flags = all.survey;
  command.add_option("name", flags.name, "A workload, its HPA or its ScaledObject; by default all")
      ->type_name("NAME");
  addFiles(command, flags.files,
           "Read these files or folders, or - for standard input, instead of a cluster");
  addChoice(command, "-o,--output", flags.output, {"text", "json", "yaml"}, "The output format");
  command.add_option("--report", flags.report, "Also write an HTML page")->type_name("FILE.html");
  addChoice(command, "--scenario", flags.scenario, {"steady", "warming", "rising"},
            "Print this case of one workload as a scenario for simulate")
      ->excludes("--report", "--output");
  command.callback([&all] { survey(all.common, all.survey); });
}

void addDashboard(CLI::App& command, AllFlags& all) {
  command.add_option("--listen", all.dashboard.listen, "A loopback address; by default any free port");
  addOtherServers(command, all.common);
  command.callback([&all] { dashboard(all.common, all.dashboard); });
}

void addSchema(CLI::App& command, AllFlags& all) {
  addChoice(command, "format", all.schema, {"autoscaler", "scenario"}, "The kind of file")->required();
  command.callback([&all] { printSchema(all.schema); });
}

void addCompletion(CLI::App& command, AllFlags& all) {
  addChoice(command, "shell", all.shell, {"bash", "zsh", "fish"}, "The shell")->required();
  command.callback([&all] { print(completionScript(all.shell)); });
}

int dispatch(int argc, char** argv) {
  AllFlags flags;
  CLI::App app("Keeps the right number of pods behind an Argo Rollout.", "rollscale");
  app.set_version_flag("--version", "rollscale " ROLLSCALE_VERSION);
  app.require_subcommand(0, 1);
  addCommon(app, flags.common);
  const auto add = [&](const char* name, const char* help, void (*define)(CLI::App&, AllFlags&)) {
    CLI::App& command = *app.add_subcommand(name, help);
    define(command, flags);
    if (define != addSimulate && define != addTune && define != addSchema && define != addCompletion)
      addCommon(command, flags.common);
  };
  add("run", "Run the operator, in all namespaces unless -n is given", addRun);
  add("explain", "Say what would be done and why; never writes", addExplain);
  add("survey", "Estimate what each autoscaled workload would gain in a release; never writes", addSurvey);
  add("history", "Say how an Autoscaler's count has changed, and why", addHistory);
  add("convert", "Print Autoscalers for other systems' policies, or HPAs for Autoscalers", addConvert);
  add("lint", "Check Autoscalers and HPAs against the workloads beside them", addLint);
  add("simulate", "Play load and a release through the real reconciler", addSimulate);
  add("tune", "Search a policy's settings on recorded load", addTune);
  add("promote", "Let a paused Rollout go on", addRelease);
  add("abort", "Return a Rollout to its stable revision", addRelease);
  add("retry", "Start an aborted update again", addRelease);
  add("pin", "Give an Autoscaler bounds that expire", addPin);
  add("unpin", "End a pin early", addUnpin);
  add("dashboard", "Serve a local web page", addDashboard);
  add("schema", "Print a JSON schema, for editors", addSchema);
  add("completion", "Print a script that completes commands in a shell", addCompletion);
  if (argc > 1 && argv[1] == kCompletionRequest) {
    for (const std::string& line : complete(app, flags.common, {argv + 2, argv + argc})) print(line + "\n");
    return 0;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return kBadInput;
}

}  // namespace
}  // namespace rollscale::cli

int main(int argc, char** argv) {
  try {
    return rollscale::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "rollscale: " << rollscale::k8s::printable(error.what()) << '\n';
    return dynamic_cast<const rollscale::k8s::InputError*>(&error) ? rollscale::cli::kBadInput
                                                                   : rollscale::cli::kFailed;
  }
}
