#include "reconciler/records/promql.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "k8sclient/objects/timestamp.h"

namespace rollscale {
namespace {

bool isWordCharacter(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '_' || each == ':' || each == '.';
}

// Words and single marks, without strings, comments and white space.
std::vector<std::string_view> tokensOf(std::string_view query) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0; at < query.size();) {
    const char first = query[at];
    std::size_t end = at + 1;
    if (first == '"' || first == '\'' || first == '`' || first == '#') {
      while (end < query.size() && query[end] != (first == '#' ? '\n' : first))
        end += query[end] == '\\' && first != '`' && first != '#' ? 2U : 1U;
      ++end;
    } else if (std::isspace(static_cast<unsigned char>(first)) == 0) {
      while (isWordCharacter(first) && end < query.size() && isWordCharacter(query[end])) ++end;
      tokens.push_back(query.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

QueryOutline outlineOf(std::string_view query) {
  std::vector<std::string_view> tokens = tokensOf(query);
  tokens.resize(tokens.size() + 2);
  QueryOutline outline;
  enum Lookback : std::uint8_t { Range, Subquery, Offset };
  std::array<Duration, 3> longest{};
  std::string_view closing;  // of a list of labels
  for (std::size_t index = 0; !tokens[index].empty(); ++index) {
    const std::string_view token = tokens[index];
    const std::string_view next = tokens[index + 1];
    if (!closing.empty()) {
      if (token == closing) closing = {};
    } else if (token == "{" || (next == "(" && isAmong(token, {"by", "without", "on", "ignoring",
                                                               "group_left", "group_right"}))) {
      closing = token == "{" ? "}" : ")";
    } else if (token == "[" || token == "offset") {
      // Days and weeks are a comparison with the past, and not a lag.
      const Duration length = k8s::parseDuration(next.substr(0, next.find(':'))).value_or(Duration());
      const Lookback kind =
          next.find(':') != std::string_view::npos || tokens[index + 2].starts_with(':') ? Subquery : Range;
      Duration& known = longest.at(token == "[" ? kind : Offset);
      known = std::max(known, length);
    } else if (next == "(") {
      outline.aggregatesOverTime |=
          token.ends_with("_over_time") && !isAmong(token, {"sum_over_time", "count_over_time"});
    } else if (outline.subject.empty() && std::isalpha(static_cast<unsigned char>(token[0])) != 0 &&
               !isAmong(next, {"by", "without"}) && !isAmong(token, {"and", "or", "unless", "bool"})) {
      outline.subject = token;
    }
  }
  if (const Duration sum = longest[Range] + longest[Subquery] + longest[Offset]; sum > Duration::zero())
    outline.range = sum;
  return outline;
}

}  // namespace rollscale
