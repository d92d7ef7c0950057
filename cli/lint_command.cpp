#include <set>

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/lint/checks.h"
#include "cli/output.h"

namespace rollscale::cli {
namespace {

struct Located {
  std::size_t file = 0;
  std::size_t line = 0;
  Finding::Severity severity = Finding::Severity::Mistake;
  std::string problem;
  std::string remedy;
  auto operator<=>(const Located&) const = default;
};

// In the order of the files, and once each, though several autoscalers may have led to one.
std::set<Located> locate(const std::vector<Finding>& findings, const std::vector<k8s::Manifest>& files) {
  std::vector<std::vector<const Finding*>> byFile(files.size());
  for (const Finding& finding : findings) byFile[finding.object->file].push_back(&finding);
  std::set<Located> located;
  for (std::size_t file = 0; file < files.size(); ++file) {
    std::vector<k8s::FieldPath> places;
    for (const Finding* finding : byFile[file])
      std::ranges::copy(finding->path, std::back_inserter(places.emplace_back(finding->object->place)));
    const std::vector<std::size_t> lines = files[file].linesOf(places);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const Finding& finding = *byFile[file][index];
      located.insert({file, lines[index], finding.severity, finding.problem, finding.remedy});
    }
  }
  return located;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void lint(const CommonFlags& common, const LintFlags& flags) {
  const std::vector<k8s::Manifest> files = k8s::loadManifests(flags.files);
  const Inventory inventory(files, common.ns);
  // As when the command before it in a pipe has failed.
  if (inventory.all().empty()) throw k8s::InputError("found no Kubernetes object to check");
  const LintResult result = checkAutoscalers(inventory);
  Lines text;
  boost::json::array findings;
  std::size_t mistakes = 0;
  for (const auto& [file, line, severity, problem, remedy] : locate(result.findings.all, files)) {
    const bool isMistake = severity == Finding::Severity::Mistake;
    const std::string_view label = isMistake ? "error" : "warning";
    mistakes += isMistake ? 1 : 0;
    text.push_back(fmt::format("{}{}: {}: {}{}", files[file].name(), line > 0 ? fmt::format(":{}", line) : "",
                               label, problem, remedy.empty() ? "" : "; " + remedy));
    findings.push_back(boost::json::object{{"file", files[file].name()},
                                           {"line", line},
                                           {"severity", label},
                                           {"problem", problem},
                                           {"remedy", remedy}});
  }
  const std::string summary =
      fmt::format("{} and {} in {}", counted(mistakes, "mistake"), counted(text.size() - mistakes, "warning"),
                  counted(result.autoscalers, "autoscaler"));
  if (mistakes == 0) text.push_back(summary);
  if (flags.output == "json") {
    print(formatJson({{"autoscalers", result.autoscalers}, {"findings", std::move(findings)}}));
  } else {
    printLines(text);
  }
  if (mistakes > 0) throw std::runtime_error(summary);
}

}  // namespace rollscale::cli
