#include "k8sclient/log.h"

#include <boost/json/serialize.hpp>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace rollscale::k8s {
namespace {

struct Destination {
  std::unique_ptr<spdlog::logger> logger;
  LogFormat format = LogFormat::Text;
};

Destination& logDestination() {
  static Destination destination;
  return destination;
}

spdlog::level::level_enum spdlogLevel(LogLevel level) {
  if (level == LogLevel::Info) return spdlog::level::info;
  return level == LogLevel::Warning ? spdlog::level::warn : spdlog::level::off;
}

}  // namespace

void configureLogging(LogLevel level, LogFormat format) {
  auto logger = std::make_unique<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_level(spdlogLevel(level));
  logger->set_pattern(format == LogFormat::Json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%v})"
                                                : "%Y-%m-%dT%T.%eZ %l %v",
                      spdlog::pattern_time_type::utc);
  logDestination() = {.logger = std::move(logger), .format = format};
}

void writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments) {
  const auto& [logger, style] = logDestination();
  if (!logger || !logger->should_log(spdlogLevel(level))) return;
  const std::string message = fmt::vformat(format, arguments);
  logger->log(spdlogLevel(level), style == LogFormat::Json
                                      ? boost::json::serialize(boost::json::string_view(message))
                                      : printable(message));
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (const char each : text) {
    const auto code = static_cast<unsigned char>(each);
    if (code < ' ' || code == 0x7f) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += each;
    }
  }
  return safe;
}

std::string_view shortened(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && (static_cast<unsigned char>(text[most]) & 0xc0U) == 0x80U) --most;
  return text.substr(0, most);
}

}  // namespace rollscale::k8s
