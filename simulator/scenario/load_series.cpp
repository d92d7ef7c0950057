#include "simulator/scenario/load_series.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "simulator/scenario/csv.h"
#include "simulator/scenario/dates.h"

namespace rollscale::sim {
namespace {

using Row = std::vector<std::string>;

// Grafana's export for Excel is UTF-16.
std::string asUtf8(const std::string& bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE")) return bytes;
  std::u16string units((bytes.size() - 2) / 2, u' ');
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * 2, 2);
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::optional<double> parseReal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

std::size_t digitsAfter(const std::string& text, std::size_t mark) {
  return std::min(text.find_first_not_of("0123456789", mark + 1), text.size()) - mark - 1;
}

// Spreadsheets store a date as days since 1900. These are the years 2009 to 2064.
bool looksLikeDayNumber(const std::string& text) {
  const double number = parseReal(text).value_or(0);
  return number >= 40'000 && number < 60'000;
}

// A date and time, Unix seconds or milliseconds, seconds from the start, 90s, or 00:01:30.
std::optional<Duration> parseMoment(std::string text, DateReader& dates) {
  constexpr double kEarliestMilliseconds = 1e11;
  if (const auto number = parseReal(text); number && *number >= 0 && *number < 1e15) {
    return Duration(std::llround(*number < kEarliestMilliseconds ? *number * 1000 : *number));
  }
  if (const auto duration = parseSpan(text)) return duration;
  if (text.find(':') <= 2) text.insert(0, "1970-01-01 ");
  const std::optional<Time> time = dates.read(text);
  return time ? std::optional(time->time_since_epoch()) : std::nullopt;
}

// How a file is written, as its first row with a time shows.
struct Layout {
  char separator = ',';
  std::vector<DateOrder> orders{DateOrder::Unknown};  // those to try
};

Layout layoutOf(std::string_view text) {
  constexpr std::size_t kLongestPreamble = 200;
  Layout layout;
  std::size_t firstLine = kLongestPreamble;
  DateReader plain;
  for (const char separator : {'\t', ';', ','}) {
    forEachRow(text, separator, [&](const CsvRow& row) {
      if (row.line >= firstLine) return false;
      if (row.cells.size() < 2) return true;
      const bool isPlain = parseMoment(row.cells[0], plain).has_value();
      if (!isPlain && row.cells[0].find_first_of("0123456789") != 0) return true;
      firstLine = row.line;
      layout = {.separator = separator};
      if (!isPlain) layout.orders = {DateOrder::DayFirst, DateOrder::MonthFirst};
      return false;
    });
  }
  return layout;
}

class SeriesReader {
 public:
  SeriesReader(const std::string& name, const std::string& column, char separator, DateOrder order)
      : name_(name), column_(column), separator_(separator), dates_(order) {}

  [[nodiscard]] std::size_t linesRead() const { return line_; }

  void read(const CsvRow& csv) {
    line_ = csv.line;
    const Row& row = csv.cells;
    if (row[0].starts_with('#')) return;
    if (!started_) {
      // Titles and `sep=` lines come before the header, which is the last line before the first time.
      if (!parseMoment(row[0], dates_)) {
        if (row[0].find_first_of("0123456789") == 0 && row.size() > 1) failTime(row[0]);
        header_ = row;
        return;
      }
      if (looksLikeDayNumber(row[0]))
        fail(fmt::format(
            "\"{}\" could be a spreadsheet's day number; format the column as 2025-01-31 14:05:00", row[0]));
      chooseColumn(header_, row);
      started_ = true;
    }
    add(row);
  }

  LoadSeries finish() {
    if (points_.empty())
      throw k8s::InputError(name_ + ": no row has a time in its first column and a number after it");
    if (points_.front().at > points_.back().at) std::ranges::reverse(points_);
    const Duration start = points_.front().at;
    for (LoadPoint& point : points_) point.at -= start;
    return {.points = std::move(points_), .gaps = gaps_};
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw k8s::InputError(fmt::format("{}:{}: {}", name_, line_, cause));
  }
  [[noreturn]] void failTime(const std::string& cell) const {
    fail(
        fmt::format("\"{}\" is not a time; the first column must hold 2025-01-31 14:05:00, Unix time, or "
                    "seconds from the start",
                    cell));
  }

  void chooseColumn(const Row& header, const Row& first) {
    width_ = header.size() > 1 ? header.size() : first.size();
    if (column_.empty() && width_ == 2) return;
    const auto found = std::ranges::find_if(
        header, [&](const std::string& title) { return boost::iequals(title, column_); });
    if (column_.empty() || found == header.end() || found == header.begin()) {
      fail(fmt::format("set load.column to the column that holds the load; the header is: {}",
                       fmt::join(header, ", ")));
    }
    index_ = static_cast<std::size_t>(found - header.begin());
  }

  // Grafana writes values as its panel shows them: 1.2K req/s.
  [[nodiscard]] double parseValue(std::string cell) const {
    const std::string original = cell;
    const auto failAmbiguous = [&] {
      fail(
          fmt::format("\"{}\" could be read in two ways; use commas between cells, a decimal point and no "
                      "thousands separator",
                      original));
    };
    // Where semicolons part the cells, a point usually marks thousands.
    if (const std::size_t point = cell.find('.');
        separator_ == ';' && point <= 3 && cell[0] != '0' && digitsAfter(cell, point) == 3)
      failAmbiguous();
    if (const std::size_t comma = cell.find(','); comma != std::string::npos) {
      const bool threeDigits = digitsAfter(cell, comma) == 3;
      if (cell.find('.', comma) != std::string::npos || (threeDigits && separator_ == ',')) {
        std::erase(cell, ',');
      } else if (!threeDigits && cell.find('.') == std::string::npos) {
        cell[comma] = '.';
      } else {
        failAmbiguous();
      }
    }
    double factor = 1;
    for (const std::string_view unit : {"req/s", "reqps", "ops/s", "rps"}) {
      if (cell.ends_with(unit)) cell = boost::trim_copy(cell.substr(0, cell.size() - unit.size()));
    }
    if (cell.ends_with('K') || cell.ends_with('k') || cell.ends_with('M')) {
      factor = cell.ends_with('M') ? 1e6 : 1e3;
      cell = boost::trim_copy(cell.substr(0, cell.size() - 1));
    }
    const std::optional<double> value = parseReal(cell);
    if (!value || *value < 0 || *value * factor > kMaxLoad)
      fail(fmt::format("\"{}\" is not a number of requests per second", original));
    return *value * factor;
  }

  void add(const Row& row) {
    const std::optional<Duration> at = parseMoment(row[0], dates_);
    if (!at) failTime(row[0]);
    if (row.size() > width_) fail("this row has more cells than the header; is a decimal comma unquoted?");
    if (index_ >= row.size() || row[index_].empty() || row[index_] == "null" || row[index_] == "NaN" ||
        row[index_] == "undefined") {
      ++gaps_;
      return;
    }
    if (!points_.empty() &&
        (*at == points_.back().at ||
         (points_.size() > 1 && (*at > points_.back().at) != (points_[1].at > points_[0].at)))) {
      fail("the times are not in order");
    }
    points_.push_back({.at = *at, .requests = parseValue(row[index_])});
  }

  const std::string& name_;
  const std::string& column_;
  char separator_;
  DateReader dates_;
  std::size_t gaps_ = 0;
  std::size_t line_ = 0;
  Row header_;
  bool started_ = false;
  std::size_t width_ = 2;
  std::size_t index_ = 1;
  std::vector<LoadPoint> points_;
};

}  // namespace

// Dates that begin with a day or a month are read both ways, and the whole file must settle which.
LoadSeries parseLoadSeries(const std::string& name, const std::string& text, const std::string& column) {
  const std::string utf8 = asUtf8(text);
  const Layout layout = layoutOf(utf8);
  std::vector<LoadSeries> readings;
  std::map<std::size_t, std::string> problemsByLine;
  for (const DateOrder order : layout.orders) {
    SeriesReader reader(name, column, layout.separator, order);
    try {
      forEachRow(utf8, layout.separator, [&](const CsvRow& row) {
        reader.read(row);
        return true;
      });
      readings.push_back(reader.finish());
    } catch (const k8s::InputError& error) {
      problemsByLine.emplace(reader.linesRead(), error.what());
    }
  }
  if (readings.empty()) throw k8s::InputError(problemsByLine.rbegin()->second);
  if (!std::ranges::equal(readings.front().points, readings.back().points, {}, &LoadPoint::at,
                          &LoadPoint::at)) {
    throw k8s::InputError(
        name + ": its dates could be read in two ways, day first or month first; write them as 2025-01-31");
  }
  return std::move(readings.front());
}

}  // namespace rollscale::sim
