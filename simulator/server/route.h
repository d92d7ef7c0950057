#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "k8sclient/api/api.h"

namespace rollscale::sim {

// An API path taken apart: /apis/GROUP/VERSION/namespaces/SPACE/PARTS...?QUERY
struct Route {
  std::string group;
  std::string version;
  std::string ns;
  std::vector<std::string> parts;  // the plural, a name, a subresource
  std::map<std::string, std::string> query;

  static Route parse(std::string_view target);
  [[nodiscard]] std::string parameter(const std::string& name) const;
};

k8s::Response failure(int status, std::string_view message);
// What kubectl guesses a kind's plural to be.
std::string pluralOf(std::string_view kind);

}  // namespace rollscale::sim
