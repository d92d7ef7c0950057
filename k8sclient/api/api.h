#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

enum class Method : std::uint8_t { Get, Post, Put, Patch, Delete };
std::string_view nameOf(Method method);

// Requests wait only behind others in their own lane. Any other name makes a lane of its own.
inline constexpr std::string_view kUrgentLane;
inline constexpr std::string_view kBackgroundLane = "background";

inline constexpr std::size_t kMaxReplyBytes = std::size_t{32} << 20U;
inline constexpr std::string_view kReplyTooLarge = "the reply is larger than the limit";

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  Method method = Method::Get;
  std::string path;  // with its query, already escaped
  std::string body;  // JSON, and for Patch a merge patch, unless a header says otherwise
  Headers headers;
  std::size_t largestReply = kMaxReplyBytes;
  bool metadataOnly = false;
  std::string lane;
  std::string tenant;      // whose turn it takes in its lane; by default the namespace in its path
  bool goesFirst = false;  // ahead of that tenant's others which do not
  Duration timeout = std::chrono::seconds(30);  // with none left, the request fails unsent
  // Shared by the requests of one pass over an object, so that a write can be traced to its reads.
  std::uint64_t pass = 0;
};

struct Response {
  int status = 0;    // 0: no answer came, though a write may still have been applied
  std::string body;  // with status 0, what went wrong
  std::optional<Duration> retryAfter;
  bool unsent = false;  // it never left this process

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  [[nodiscard]] bool notFound() const { return status == 404; }
  [[nodiscard]] bool conflict() const { return status == 409; }
  // The same request may well succeed later.
  [[nodiscard]] bool isTransient() const { return status == 0 || status == 429 || status >= 500; }
  // Of a write that failed.
  [[nodiscard]] bool mayHaveLanded() const { return !unsent && (status == 0 || status >= 500); }
  // The failure in words. For a 403, the server's own message names the missing RBAC rule.
  [[nodiscard]] std::string problem() const;
};

using OnResponse = std::function<void(Response)>;
using OnData = std::function<void(std::string_view)>;

// One cluster's API. Callbacks never run inside the call that registered them, nor after it is destroyed.
class Api {
 public:
  virtual ~Api() = default;
  virtual void send(Request request, OnResponse done) = 0;
  // Passes on the body of a successful reply as it arrives, cut at arbitrary points. The first piece is
  // empty, and says that the server has accepted the request.
  [[nodiscard]] virtual Handle stream(Request request, OnData data, OnResponse done) = 0;
};

}  // namespace rollscale::k8s
