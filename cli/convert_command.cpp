#include "cli/commands.h"
#include "cli/convert/conversion.h"
#include "cli/output.h"
#include "k8sclient/manifests/yaml_writer.h"

namespace rollscale::cli {

void convert(const CommonFlags& common, const ConvertFlags& flags) {
  const std::vector<k8s::Manifest> files = k8s::loadManifests(flags.files);
  Original original = flags.metricsFrom ? Original::Kept : Original::Suitable;
  if (flags.replaceKeda) original = Original::Replaced;
  if (flags.to == "hpa" && original != Original::Suitable)
    throw k8s::InputError("--metrics-from and --replace-keda do not go with --to hpa");
  Conversion conversion = flags.to == "hpa" ? toHpas(files) : toAutoscalers(files, original);
  for (const std::string& note : conversion.notes) printNote(note);
  for (const std::string& note : conversion.leftOut) printNote(note);
  std::string yaml;
  for (boost::json::value& object : conversion.objects) {
    if (!common.ns.empty()) object.at("metadata").as_object().emplace("namespace", common.ns);
    if (flags.output == "yaml") yaml += (yaml.empty() ? "" : "---\n") + k8s::formatYaml(object);
  }
  if (flags.output == "yaml") {
    print(yaml);
  } else if (conversion.objects.size() == 1) {
    print(formatJson(conversion.objects[0]));
  } else {
    print(formatJson({{"apiVersion", "v1"},
                      {"kind", "List"},
                      {"items", boost::json::array(conversion.objects.begin(), conversion.objects.end())}}));
  }
}

}  // namespace rollscale::cli
