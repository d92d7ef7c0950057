#include "k8sclient/auth/base64.h"

#include <openssl/evp.h>

namespace rollscale::k8s {
namespace {

std::optional<std::string> transcode(decltype(EVP_EncodeBlock) convert, std::string_view input) {
  std::string output((input.size() * 2) + 4, '\0');
  const int size =
      convert(reinterpret_cast<unsigned char*>(output.data()),
              reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  if (size < 0) return std::nullopt;
  return output.substr(0, static_cast<std::size_t>(size));
}

}  // namespace

std::string encodeBase64(std::string_view bytes) {
  return transcode(EVP_EncodeBlock, bytes).value_or("");
}

std::optional<std::string> decodeBase64(std::string text) {
  std::erase_if(text, [](char each) { return each == '\n' || each == '\r' || each == ' '; });
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  const std::optional<std::string> bytes = transcode(EVP_DecodeBlock, text);
  if (!bytes || padding > 2) return std::nullopt;
  return bytes->substr(0, bytes->size() - padding);
}

}  // namespace rollscale::k8s
