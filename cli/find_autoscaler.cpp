#include "cli/find_autoscaler.h"

#include <fmt/core.h>

#include "reconciler/names.h"

namespace rollscale::cli {

AutoscalerRecord findAutoscaler(Session& session, const CommonFlags& common, const std::string& written) {
  if (common.allNamespaces) throw k8s::InputError("this is for one namespace, not -A");
  const k8s::Key key{.ns = session.ns, .name = withoutKind(written)};
  if (key.name.empty()) throw k8s::InputError("give the name of an Autoscaler or its target");
  if (const k8s::Response named = session.send({.path = names::autoscalers().object(key)});
      !named.notFound()) {
    if (!named.ok()) throw std::runtime_error(named.problem());
    return decodeAutoscaler(k8s::ParsedJson(named.body).root());
  }
  std::vector<AutoscalerRecord> found;
  k8s::parseList(session.call({.path = names::autoscalers().collection(key.ns)}).body,
                 [&](const k8s::Field& item) {
                   if (item["spec"]["scaleTargetRef"]["name"].text() == key.name)
                     found.push_back(decodeAutoscaler(item));
                 });
  if (found.size() == 1) return found[0];
  throw k8s::InputError(
      found.empty() ? fmt::format("no Autoscaler in namespace {} is named {} or scales it", key.ns, key.name)
                    : fmt::format("Autoscalers {} and {} both scale {}; name one", found[0].meta.name,
                                  found[1].meta.name, key.name));
}

}  // namespace rollscale::cli
