#include "k8sclient/api/api.h"

#include <fmt/format.h>

#include "k8sclient/log.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {

std::string_view nameOf(Method method) {
  switch (method) {
    case Method::Get: return "GET";
    case Method::Post: return "POST";
    case Method::Put: return "PUT";
    case Method::Patch: return "PATCH";
    case Method::Delete: return "DELETE";
  }
  return {};
}

std::string Response::problem() const {
  constexpr std::size_t kLongestMessage = 500;
  if (status == 0) return body;
  std::string message;
  try {
    message = ParsedJson(body)["message"].text();
  } catch (const InputError&) {
    message = body.substr(0, body.find_last_not_of("\r\n") + 1);  // proxies answer in plain text
  }
  return fmt::format("HTTP {}: {}", status, shortened(message, kLongestMessage));
}

}  // namespace rollscale::k8s
