#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rollscale::k8s {

std::string encodeBase64(std::string_view bytes);
std::optional<std::string> decodeBase64(std::string text);

}  // namespace rollscale::k8s
