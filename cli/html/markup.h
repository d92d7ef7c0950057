#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace rollscale::cli {

// Text that is already HTML. Any other text is escaped on its way into it.
struct Html {
  std::string text;
  Html& operator+=(const Html& more) {
    text += more.text;
    return *this;
  }
};

std::string escapeHtml(std::string_view text);

template <typename T>
auto asMarkup(const T& value) {
  if constexpr (std::same_as<T, Html>) {
    return value.text;
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return escapeHtml(value);
  } else {
    return value;
  }
}

// Like fmt::format. The pattern is a literal, so only our own markup goes in unescaped.
template <typename... Arguments>
Html html(fmt::format_string<decltype(asMarkup(std::declval<const Arguments&>()))...> pattern,
          const Arguments&... arguments) {
  return {fmt::format(pattern, asMarkup(arguments)...)};
}

using Row = std::vector<Html>;
Row cellsOf(const std::vector<std::string>& texts);
// On a narrow screen each row becomes a block, in which figures carry their heading.
Html table(const std::vector<std::string>& headings, std::span<const Row> rows);
// A whole page, which loads nothing else.
std::string page(std::string_view title, const Html& body);

}  // namespace rollscale::cli
