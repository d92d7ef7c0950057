#include "k8sclient/manifests/files.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <boost/algorithm/string/trim.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::k8s {

std::string readFile(const std::string& path) {
  const std::string tooLarge = path + ": larger than the limit of 256 MiB";
  std::error_code unknownSize;
  const std::uintmax_t size = std::filesystem::file_size(path, unknownSize);
  if (!unknownSize && size > kMaxFileBytes) throw InputError(tooLarge);

  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string text;
  text.reserve(unknownSize ? 0 : size);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    const auto count = static_cast<std::size_t>(file.gcount());
    if (text.size() + count > kMaxFileBytes) throw InputError(tooLarge);
    text.append(block.data(), count);
  }
  if (!file.eof()) throw InputError(path + ": " + std::generic_category().message(errno));
  return text;
}

std::string readTrimmed(const std::string& path) {
  return boost::trim_copy(readFile(path));
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace rollscale::k8s
