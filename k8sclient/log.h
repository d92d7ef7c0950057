#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/core.h>

// A thin face on spdlog, which is slow to compile and does not escape what it writes.
namespace rollscale::k8s {

enum class LogLevel : std::uint8_t { Info, Warning, Off };
enum class LogFormat : std::uint8_t { Text, Json };

// Nothing is logged until this is called. Logs go to standard error, one line each.
void configureLogging(LogLevel level, LogFormat format);
void writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments);
// Replaces control characters, so that text from a cluster cannot forge a line or drive a terminal.
std::string printable(std::string_view text);
// At most this many bytes of it, cut between two characters.
std::string_view shortened(std::string_view text, std::size_t most);

template <typename... Arguments>
void logInfo(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  writeLog(LogLevel::Info, format, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
void logWarning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  writeLog(LogLevel::Warning, format, fmt::make_format_args(arguments...));
}

}  // namespace rollscale::k8s
