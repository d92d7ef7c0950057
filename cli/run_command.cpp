#include <array>
#include <malloc.h>
#include <unistd.h>

#include "cli/session.h"
#include "cli/telemetry.h"
#include "k8sclient/api/leader_election.h"
#include "k8sclient/transport/listener.h"

namespace rollscale::cli {
namespace {

constexpr Duration kResignTimeout{1500};
constexpr int kLargeAllocation = 512 * 1024;

std::string uniqueIdentity(k8s::Clock& clock) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{:012x}", host.data(), static_cast<std::uint64_t>(clock.random() * 0x1p48));
}

k8s::Key leaseKey(const std::string& flag, const std::string& ownNamespace) {
  const std::size_t slash = flag.find('/');
  return {.ns = slash == std::string::npos ? ownNamespace : flag.substr(0, slash),
          .name = flag.substr(slash + 1)};
}

k8s::Listener::Page operatorPage(const k8s::Listener::Visit& visit, Operator& rollscale,
                                 const Telemetry& telemetry, bool leading) {
  const std::string path = visit.target.substr(0, visit.target.find('?'));
  if (path == "/healthz") return {.body = "ok\n"};
  if (path == "/metrics")
    return {.body = telemetry.render(rollscale, leading),
            .contentType = "text/plain; version=0.0.4; charset=utf-8"};
  if (path != "/readyz") return {.status = 404, .body = "the pages are /healthz, /readyz and /metrics\n"};
  const Readiness readiness = rollscale.readiness();
  if (readiness.synced) return {.body = "ok\n"};
  return {.status = 503, .body = (readiness.problem.empty() ? "still listing" : readiness.problem) + "\n"};
}

}  // namespace

void run(const CommonFlags& common, const RunFlags& flags) {
  k8s::configureLogging(flags.logLevel == "info" ? k8s::LogLevel::Info : k8s::LogLevel::Warning,
                        flags.logFormat == "json" ? k8s::LogFormat::Json : k8s::LogFormat::Text);
  // Large replies go back to the system when they are freed, instead of leaving holes in the heap.
  mallopt(M_MMAP_THRESHOLD, kLargeAllocation);
  const k8s::Selector selector = k8s::Selector::parse(flags.selector);
  Session session(common);
  Telemetry telemetry;
  std::optional<k8s::LeaderElection> election;
  const bool elects = flags.leaderElect && !flags.dryRun;
  const auto leading = [&] { return election ? election->leading() : !elects; };

  Operator rollscale(session.api(), session.loop,
                     {.mode = flags.mode == "sidecar" ? rollout::Mode::Sidecar : rollout::Mode::Standalone,
                      .ns = common.allNamespaces ? "" : common.ns,
                      .selector = selector,
                      .instanceId = flags.instanceId,
                      .dryRun = flags.dryRun,
                      .leading = leading,
                      .onReaction = [&](Duration time) { telemetry.observeReaction(time); }},
                     session.members, session.servers);
  // A list leaves its pages behind as free memory, which glibc would keep.
  rollscale.cluster().listen({.onLearned = [] { malloc_trim(0); }});
  if (elects) {
    election.emplace(session.api(), session.loop, leaseKey(flags.lease, session.ownNamespace),
                     uniqueIdentity(session.loop), [&] { rollscale.takeOver(); });
  }
  std::optional<k8s::Listener> listener;
  if (!flags.listen.empty()) {
    listener.emplace(session.loop, flags.listen, [&](const auto& visit, const auto& reply) {
      reply(operatorPage(visit, rollscale, telemetry, leading()));
    });
  }
  k8s::logInfo("rollscale {} in {} mode{}; listening on {}", ROLLSCALE_VERSION, flags.mode,
               flags.dryRun ? ", as a dry run" : "", listener ? listener->address() : "nothing");

  bool stopped = false;
  k8s::Handle patience;
  session.loop.onTermination([&] {
    stopped = !election;
    patience = session.loop.after(kResignTimeout, [&] { stopped = true; });
    if (election) election->resign([&] { stopped = true; });
  });
  session.loop.runUntil([&] { return stopped; });
}

}  // namespace rollscale::cli
