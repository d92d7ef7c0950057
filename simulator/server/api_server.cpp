#include "simulator/server/api_server.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/objects/parsed_json.h"

namespace rollscale::sim {
namespace {

k8s::Response present(const Stored& object, bool asScale, int status = 200) {
  if (!asScale) return {.status = status, .body = object.text()};
  const k8s::Field fields = object.fields();
  const k8s::Field selector = fields["spec"]["selector"];
  std::string text = fields["status"]["selector"].text();
  if (text.empty()) text = k8s::Selector::decode(selector).text();
  const boost::json::value scale{
      {"metadata",
       {{"namespace", object.key.ns},
        {"name", object.key.name},
        {"resourceVersion", std::to_string(object.version)}}},
      {"spec", {{"replicas", fields["spec"]["replicas"].integer().value_or(1)}}},
      {"status", {{"replicas", fields["status"]["replicas"].integer().value_or(0)}, {"selector", text}}}};
  return {.status = status, .body = boost::json::serialize(scale)};
}

}  // namespace

ApiServer::ApiServer(k8s::Clock& clock) : store(clock) {
  for (const char* kind : {"Pod", "Service", "Event", "PodTemplate"}) addKind("v1", kind, false);
  for (const char* kind : {"Deployment", "ReplicaSet", "StatefulSet"}) addKind("apps/v1", kind, true);
  addKind("argoproj.io/v1alpha1", "Rollout", true);
  addKind("rollscale.dev/v1alpha1", "Autoscaler", false);
  addKind("rollscale.dev/v1alpha1", "AutoscalerCheckpoint", false);
  addKind("autoscaling/v2", "HorizontalPodAutoscaler", false);
  addKind("keda.sh/v1alpha1", "ScaledObject", false);
  addKind("coordination.k8s.io/v1", "Lease", false);
}

std::string ApiServer::addKind(std::string_view apiVersion, const std::string& kind, bool scalable) {
  const auto entry = kinds_.try_emplace(pluralOf(kind), Kind{.kind = kind, .scalable = scalable}).first;
  entry->second.groups.emplace(k8s::groupOf(apiVersion));
  return entry->first;
}

bool ApiServer::serves(const Route& route) const {
  return !route.parts.empty() && kinds_.contains(route.parts[0]);
}

const Route& ApiServer::routeOf(const std::string& path) {
  constexpr std::size_t kMostRoutes = 1000;
  if (const auto known = routes_.find(path); known != routes_.end()) return known->second;
  if (routes_.size() >= kMostRoutes) routes_.clear();
  return routes_[path] = Route::parse(path);
}

k8s::Response ApiServer::handle(const k8s::Request& request, const std::string& manager) {
  const Route& route = routeOf(request.path);
  try {
    if (MetricsServer::serves(route)) return metrics.answer(route);
    if (route.parts.empty()) return discover(route);
    if (!serves(route)) return failure(404, "no such resource");
    if (route.parts.size() == 1)
      return request.method == k8s::Method::Post ? create(route, request.body, manager) : list(route);
    const StoredPointer object = store.find(route.parts[0], {.ns = route.ns, .name = route.parts[1]});
    if (!object) return failure(404, route.parts[0] + " \"" + route.parts[1] + "\" not found");
    if (request.method == k8s::Method::Get)
      return present(*object, route.parts.size() > 2 && route.parts[2] == "scale");
    return change(request, route, object, manager);
  } catch (const k8s::InputError& error) {
    return failure(422, error.what());
  }
}

k8s::Response ApiServer::discover(const Route& route) const {
  boost::json::array resources;
  for (const auto& [plural, kind] : kinds_) {
    if (!kind.groups.contains(route.group)) continue;
    resources.push_back(boost::json::object{{"name", plural}, {"kind", kind.kind}});
    if (kind.scalable)
      resources.push_back(boost::json::object{{"name", plural + "/scale"}, {"kind", "Scale"}});
  }
  if (resources.empty()) return failure(404, "no such group");
  boost::json::object reply{{"resources", std::move(resources)}};
  reply["preferredVersion"].emplace_object()["groupVersion"] = route.group + "/v1";
  return {.status = 200, .body = boost::json::serialize(reply)};
}

bool isSelected(const Stored& object, const Route& route, const k8s::Selector& selector) {
  return object.plural == route.parts.at(0) && (route.ns.empty() || route.ns == object.key.ns) &&
         selector.matches(object.labels);
}

k8s::Response ApiServer::list(const Route& route) {
  const k8s::Selector selector = k8s::Selector::parse(route.parameter("labelSelector"));
  std::string items;
  for (const auto& [key, object] : store.all(route.parts[0])) {
    if (isSelected(*object, route, selector)) items.append(items.empty() ? "" : ",").append(object->text());
  }
  return {.status = 200,
          .body = fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}},"items":[{}]}})", store.version(),
                              items)};
}

k8s::Response ApiServer::create(const Route& route, const std::string& body, const std::string& manager) {
  boost::json::value object = boost::json::parse(body);
  object.at("metadata").as_object()["namespace"] = route.ns;
  if (store.find(route.parts[0], {.ns = route.ns, .name = k8s::Field(object)["metadata"]["name"].text()})) {
    return failure(409, "it already exists");
  }
  const StoredPointer created = store.create(route.parts[0], std::move(object), {.manager = manager});
  // Events expire. Whoever wants them observes the store.
  if (route.parts[0] == "events") store.erase(created, {});
  return present(*created, false, 201);
}

k8s::Response ApiServer::change(const k8s::Request& request, const Route& route, const StoredPointer& object,
                                const std::string& manager) {
  const k8s::ParsedJson body(request.body);
  const bool deleting = request.method == k8s::Method::Delete;
  const std::string version = body[deleting ? "preconditions" : "metadata"]["resourceVersion"].text();
  if (!version.empty() && version != std::to_string(object->version))
    return failure(409, "the object has been modified");
  const Author author{.manager = manager, .guarded = !version.empty()};
  if (deleting) {
    store.erase(object, author);
    return {.status = 200, .body = "{}"};
  }
  return present(*store.patch(object, body.root().json(), author),
                 route.parts.size() > 2 && route.parts[2] == "scale");
}

}  // namespace rollscale::sim
