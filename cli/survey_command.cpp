#include "cli/progress_line.h"
#include "cli/report_file.h"
#include "cli/session.h"
#include "cli/survey/survey_view.h"

namespace rollscale::cli {
namespace {

void printScenario(const std::vector<Subject>& subjects, const std::string& name) {
  if (subjects.size() > 1) {
    throw k8s::InputError(fmt::format("--scenario is for one workload, but there are {}; give a name, and -n",
                                      subjects.size()));
  }
  const Subject& subject = subjects[0];
  if (!subject.obstacle.empty())
    throw k8s::InputError(subject.key.text() + " is not played: " + subject.obstacle);
  printData(scenarioFor(subject, *std::ranges::find(kCases, name, &Case::name)), "yaml");
}

}  // namespace

void survey(const CommonFlags& common, const SurveyFlags& flags) {
  std::vector<Subject> subjects;
  std::vector<std::string> inputs{common.kubeconfig};
  const Visitor find = [&](const Visit& visit) { subjects = findSubjects(visit, withoutKind(flags.name)); };
  if (flags.files.empty()) {
    visitCluster(common, find);
  } else {
    const std::vector<k8s::Manifest> files = k8s::loadManifests(flags.files);
    std::ranges::transform(files, std::back_inserter(inputs), &k8s::Manifest::name);
    visitFiles(files, common, std::chrono::floor<Duration>(std::chrono::system_clock::now()), find);
  }
  if (!flags.scenario.empty()) {
    printScenario(subjects, flags.scenario);
    return;
  }
  const ReportFile report(flags.report, inputs);
  ProgressLine progress;
  const std::string task = fmt::format("playing {} workloads", subjects.size());
  const std::vector<Gain> gains =
      rankGains(std::move(subjects), [&](double fraction) { progress.show(task, fraction); });
  progress.clear();
  if (report) report.write(renderSurvey(gains));
  if (flags.output == "text") {
    printLines(describeSurvey(gains));
  } else {
    printData(encodeSurvey(gains), flags.output);
  }
}

}  // namespace rollscale::cli
