#include "reconciler/records/cron_line.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/core.h>

namespace rollscale {
namespace {

constexpr std::size_t kLongestCronLine = 512;
constexpr std::array<std::string_view, 12> kMonthNames{"jan", "feb", "mar", "apr", "may", "jun",
                                                       "jul", "aug", "sep", "oct", "nov", "dec"};
constexpr std::array<std::string_view, 7> kWeekdayNames{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};

struct CronColumn {
  std::string_view title;
  std::size_t least = 0;
  std::size_t most = 0;
  std::span<const std::string_view> names;
};

std::vector<std::string> split(const std::string& text, const boost::char_separator<char>& separator) {
  const boost::tokenizer tokens(text, separator);
  return {tokens.begin(), tokens.end()};
}

std::optional<std::size_t> wholeNumberIn(std::string_view text) {
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional<std::size_t>(number) : std::nullopt;
}

// Returns whether the column names every value with a star.
template <std::size_t Size>
bool readColumn(const k8s::Field& line, const std::string& text, const CronColumn& column,
                std::bitset<Size>& values) {
  const bool isWeekday = Size == kWeekdayNames.size();
  const auto valueOf = [&](std::string_view word) {
    const auto named = std::ranges::find(column.names, word);
    if (named != column.names.end())
      return column.least + static_cast<std::size_t>(named - column.names.begin());
    const std::optional<std::size_t> number = wholeNumberIn(word);
    // Sunday is 0 and 7.
    if (!number || number < column.least || number > column.most + (isWeekday ? 1 : 0))
      line.fail(fmt::format("expected {} from {} to {}, found \"{}\"", column.title, column.least,
                            column.most, word));
    return *number;
  };
  bool star = false;
  for (const std::string& item :
       split(text, boost::char_separator<char>(",", "", boost::keep_empty_tokens))) {
    const std::size_t slash = item.find('/');
    const std::optional<std::size_t> step =
        slash == std::string::npos ? 1 : wholeNumberIn(item.substr(slash + 1));
    if (!step || step == 0) line.fail(fmt::format("the step in \"{}\" must be a number above 0", item));
    const std::string range = item.substr(0, slash);
    const std::size_t dash = range.find('-');
    const bool all = range == "*" || range == "?";
    const std::size_t first = all ? column.least : valueOf(range.substr(0, dash));
    std::size_t last = all || slash != std::string::npos ? std::max(first, column.most) : first;
    if (dash != std::string::npos) last = valueOf(range.substr(dash + 1));
    if (isWeekday && last == 0 && first > 0) last = Size;
    if (last < first) line.fail(fmt::format("the range \"{}\" runs backwards; write it as two", range));
    for (std::size_t value = first; value <= last; value += *step) values.set(value % Size);
    star |= all && step == 1;
  }
  return star;
}

bool hasDate(const bounds::Cron& cron) {
  for (unsigned month = 1; month < cron.months.size(); ++month) {
    for (unsigned day = 1; day < cron.days.size(); ++day) {
      if (cron.months[month] && cron.days[day] && (std::chrono::month(month) / std::chrono::day(day)).ok())
        return true;
    }
  }
  return false;
}

}  // namespace

bounds::Cron decodeCron(const k8s::Field& line) {
  const std::string text = boost::to_lower_copy(line.required().text());
  if (text.size() > kLongestCronLine) line.fail("is longer than the limit of 512 bytes");
  const std::vector<std::string> columns = split(text, boost::char_separator<char>(" \t\r\n"));
  if (columns.size() != 5)
    line.fail(
        fmt::format("expected minute, hour, day, month and weekday, such as \"30 8 * * 1-5\", found \"{}\"",
                    line.text()));
  bounds::Cron cron;
  readColumn(line, columns[0], {.title = "a minute", .most = 59}, cron.minutes);
  readColumn(line, columns[1], {.title = "an hour", .most = 23}, cron.hours);
  const bool anyDate = readColumn(line, columns[2], {.title = "a day", .least = 1, .most = 31}, cron.days);
  readColumn(line, columns[3], {.title = "a month", .least = 1, .most = 12, .names = kMonthNames},
             cron.months);
  const bool anyWeekday =
      readColumn(line, columns[4], {.title = "a weekday", .most = 6, .names = kWeekdayNames}, cron.weekdays);
  cron.eitherDay = !anyDate && !anyWeekday;
  if (!cron.eitherDay && !hasDate(cron)) line.fail("no such month has such a day");
  return cron;
}

}  // namespace rollscale
