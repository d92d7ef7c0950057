#include <array>

#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "cli/dashboard/overview_page.h"
#include "cli/dashboard/pin_page.h"
#include "cli/dashboard/policy_page.h"
#include "cli/dashboard/workload_page.h"
#include "cli/embedded.h"
#include "cli/session.h"
#include "k8sclient/api/dispatcher.h"

namespace rollscale::cli {
namespace {

// The token is in the path, not in a cookie, because a browser sends cookies to every port of a host.
std::string newSecretPath() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw std::runtime_error("cannot make a random token");
  return fmt::format("/{:02x}/", fmt::join(bytes, ""));
}

void routeVisit(const k8s::Listener::Visit& visit, const std::string& rest, Fleet& fleet,
                WorkloadPages& workloads, const Reply& reply) {
  const std::size_t question = std::min(rest.find('?'), rest.size());
  const std::string path = rest.substr(0, question);
  FormValues query = parseForm(rest.substr(std::min(question + 1, rest.size())));
  if (visit.method == "POST" && path == "policy") {
    submitPolicyForm(fleet, parseForm(visit.body), reply);
  } else if (visit.method == "POST" && path == "pin") {
    servePinForm(fleet.home().cluster, parseForm(visit.body), reply);
  } else if (visit.method != "GET") {
    reply({.status = 405, .body = "that method is not served\n"});
  } else if (path.empty()) {
    serveOverview(fleet.home().cluster, query["q"], reply);
  } else if (path == "workload") {
    workloads.serve({.ns = query["namespace"],
                     .group = query["group"],
                     .kind = query["kind"],
                     .name = query["name"],
                     .cluster = query["cluster"]},
                    query["range"], reply);
  } else if (path == "policy") {
    showPolicyForm(fleet, query, reply);
  } else if (path == "pin") {
    servePinForm(fleet.home().cluster, {{"namespace", query["namespace"]}, {"name", query["name"]}}, reply);
  } else if (path == "dashboard.js") {
    reply({.body = std::string(kDashboardScript), .contentType = "text/javascript; charset=utf-8"});
  } else {
    reply(dashboardPage("Not found", notice("There is no such page."), 404));
  }
}

}  // namespace

void dashboard(const CommonFlags& common, const DashboardFlags& flags) {
  Session session(common);
  k8s::Dispatcher dispatcher(session.api(), session.loop);
  Fleet fleet(dispatcher, session.loop, session.ns, session.members, session.servers);
  WorkloadPages workloads(fleet);
  const std::string secret = newSecretPath();
  const k8s::Listener listener(
      session.loop, flags.listen, [&](const k8s::Listener::Visit& visit, const Reply& reply) {
        if (visit.target.size() >= secret.size() &&
            CRYPTO_memcmp(visit.target.data(), secret.data(), secret.size()) == 0) {
          routeVisit(visit, visit.target.substr(secret.size()), fleet, workloads, reply);
        } else {
          reply({.status = 403, .body = "open the address that rollscale dashboard printed\n"});
        }
      });
  if (!listener.isLoopback())
    throw k8s::InputError("the dashboard acts with your credentials, so --listen must be a loopback address");
  fleet.home().cluster.watchRollouts();
  fleet.home().cluster.watchAutoscalers();
  fleet.home().cluster.watchOtherAutoscalers();
  bool stopped = false;
  session.loop.onTermination([&] { stopped = true; });
  printLines({"http://" + listener.address() + secret});
  session.loop.runUntil([&] { return stopped; });
}

}  // namespace rollscale::cli
