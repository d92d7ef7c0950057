#pragma once

#include <memory>
#include <string_view>

#include "k8sclient/api/api.h"

namespace rollscale::k8s {

// Parses one HTTP reply from bytes that are cut anywhere.
class ResponseParser {
 public:
  // With `data`, the body of a successful reply is passed on instead of kept.
  ResponseParser(OnData data, bool headOnly, std::size_t largestBody = kMaxReplyBytes);
  ~ResponseParser();

  // These return what is wrong, or nothing.
  [[nodiscard]] std::string feed(std::string_view bytes);
  [[nodiscard]] std::string feedEnd();

  [[nodiscard]] bool done() const;
  [[nodiscard]] bool keepAlive() const;
  Response take();

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
  std::size_t largestBody_;
  std::string unparsed_;
};

}  // namespace rollscale::k8s
