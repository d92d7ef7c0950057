#include "cli/scenario_file.h"

#include <filesystem>

#include "cli/output.h"
#include "cli/servers_file.h"
#include "k8sclient/transport/http_api.h"
#include "reconciler/metrics/prometheus_range.h"
#include "reconciler/names.h"
#include "simulator/scenario/scenario_format.h"

namespace rollscale::cli {
namespace {

std::vector<RangeSample> fetchRange(const RangeQuery& range, const std::string& serversFile) {
  if (serversFile.empty())
    throw k8s::InputError("give the file that names the server with --prometheus-servers");
  std::vector<ServerEntry> servers = readServersFile(serversFile);
  const auto entry = std::ranges::find(servers, range.server, &ServerEntry::name);
  if (entry == servers.end())
    throw k8s::InputError(serversFile + " has no server named \"" + range.server + '"');
  if (!entry->server.allows(range.ns))
    throw k8s::InputError("the server \"" + range.server + "\" does not allow namespace " + range.ns);
  k8s::EventLoop loop;
  k8s::HttpApi api(loop, std::move(entry->connection),
                   std::string(names::kFieldManager) + "/" ROLLSCALE_VERSION);
  std::vector<RangeSample> samples;
  for (k8s::Request& request : rangeRequests(range, entry->server)) {
    std::optional<k8s::Response> reply;
    api.send(std::move(request), [&](k8s::Response response) { reply = std::move(response); });
    loop.runUntil([&] { return reply.has_value(); });
    appendRangeAnswer(reply.value_or(k8s::Response()), samples);
  }
  return samples;
}

}  // namespace

sim::Scenario loadScenario(const std::string& path, const std::string& serversFile) {
  const std::filesystem::path file = path;
  sim::Scenario scenario =
      sim::readScenario(k8s::Manifest::load(file), file.parent_path(),
                        {.now = std::chrono::floor<Duration>(std::chrono::system_clock::now()),
                         .fetch = [&](const RangeQuery& range) { return fetchRange(range, serversFile); }});
  if (scenario.title.empty()) scenario.title = file.filename();
  if (!serversFile.empty()) scenario.files.push_back(serversFile);
  for (const std::string& note : scenario.notes) printNote(note);
  return scenario;
}

}  // namespace rollscale::cli
