#include "simulator/server/route.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace rollscale::sim {

Route Route::parse(std::string_view target) {
  Route route;
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return route;
  route.parts.assign(url->segments().begin(), url->segments().end());
  for (const auto& parameter : url->params()) route.query[parameter.key] = parameter.value;
  const auto take = [&] {
    if (route.parts.empty()) return std::string();
    std::string first = std::move(route.parts.front());
    route.parts.erase(route.parts.begin());
    return first;
  };
  if (take() == "apis") route.group = take();
  route.version = take();
  if (route.parts.size() > 2 && route.parts[0] == "namespaces") {
    take();
    route.ns = take();
  }
  return route;
}

std::string Route::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

k8s::Response failure(int status, std::string_view message) {
  return {.status = status,
          .body = boost::json::serialize(
              boost::json::object{{"kind", "Status"}, {"code", status}, {"message", message}})};
}

std::string pluralOf(std::string_view kind) {
  const std::string name = boost::to_lower_copy(std::string(kind));
  if (name.ends_with('y')) return name.substr(0, name.size() - 1) + "ies";
  return name + (name.ends_with('s') ? "es" : "s");
}

}  // namespace rollscale::sim
