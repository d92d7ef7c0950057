#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace rollscale::k8s {

// Twice the largest object that an API server accepts, with room for JSON's escapes.
inline constexpr std::size_t kMaxEventBytes = std::size_t{8} << 20U;

// Reassembles a watch's events, which end in newlines, from a stream that is cut anywhere.
class LineSplitter {
 public:
  // Calls `onLine` for each complete line until it returns false. Returns false if a line is too long.
  template <typename OnLine>
  bool feed(std::string_view bytes, const OnLine& onLine) {
    for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      std::string joined = std::exchange(partial_, {});
      if (joined.size() + end > kMaxEventBytes) return false;
      const std::string_view line =
          joined.empty() ? bytes.substr(0, end) : joined.append(bytes.substr(0, end));
      bytes.remove_prefix(end + 1);
      if (!line.empty() && !onLine(line)) return true;
    }
    if (partial_.size() + bytes.size() > kMaxEventBytes) return false;
    partial_ += bytes;
    return true;
  }

 private:
  std::string partial_;
};

}  // namespace rollscale::k8s
