#pragma once

#include <cstddef>
#include <string>

namespace rollscale::k8s {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20U;

// Reads a whole file, or standard input for "-". Throws InputError.
std::string readFile(const std::string& path);
// The same, without the white space around it.
std::string readTrimmed(const std::string& path);
// The value of an environment variable, or empty.
std::string environment(const char* name);

}  // namespace rollscale::k8s
