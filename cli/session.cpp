#include "cli/session.h"

#include <boost/tokenizer.hpp>

#include "cli/servers_file.h"
#include "reconciler/names.h"

namespace rollscale::cli {

Session::Session(const CommonFlags& flags) {
  const std::string agent = std::string(names::kFieldManager) + "/" ROLLSCALE_VERSION;
  k8s::Config config = k8s::loadConfig(flags.kubeconfig, flags.context);
  ownNamespace = config.defaultNamespace;
  if (!flags.allNamespaces) ns = flags.ns.empty() ? ownNamespace : flags.ns;
  apis_.emplace_back(loop, std::move(config), agent);

  for (const std::string& member : flags.members) {
    const std::size_t equals = std::min(member.rfind('='), member.size());
    const std::string context = member.substr(0, equals);
    if (context.empty() || members.contains(context))
      throw k8s::InputError("--member takes CONTEXT=NAMESPACE,NAMESPACE, once for each context");
    const std::string allowed = member.substr(std::min(equals + 1, member.size()));
    const boost::tokenizer namespaces(allowed, boost::char_separator<char>(", "));
    const std::string& file = flags.memberKubeconfig.empty() ? flags.kubeconfig : flags.memberKubeconfig;
    members[context] = {.api = &apis_.emplace_back(loop, k8s::loadConfig(file, context), agent),
                        .namespaces = {namespaces.begin(), namespaces.end()}};
  }
  if (flags.prometheusServers.empty()) return;
  for (auto& [name, connection, server] : readServersFile(flags.prometheusServers)) {
    server.api = &apis_.emplace_back(loop, std::move(connection), agent);
    servers[name] = std::move(server);
  }
}

k8s::Response Session::send(k8s::Request request) {
  std::optional<k8s::Response> reply;
  api().send(std::move(request), [&](k8s::Response response) { reply = std::move(response); });
  loop.runUntil([&] { return reply.has_value(); });
  return std::move(reply).value_or(k8s::Response{});
}

k8s::Response Session::call(k8s::Request request) {
  k8s::Response response = send(std::move(request));
  if (!response.ok()) throw std::runtime_error(response.problem());
  return response;
}

std::string withoutKind(const std::string& name) {
  return name.substr(name.find('/') + 1);
}

}  // namespace rollscale::cli
