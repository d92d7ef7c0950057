#include "simulator/scenario/load_series.h"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "simulator/scenario/csv.h"
#include "simulator/scenario/series_cells.h"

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

bool beginsWithDigit(const std::string& cell) {
  return cell.find_first_of("0123456789") == 0;
}

// Where the table begins. Titles and `sep=` lines may come before its header.
struct Table {
  char separator = ',';
  Row header;
  CsvRow first;
};

std::optional<std::size_t> titledAsTime(const Row& header) {
  const auto found = std::ranges::find_if(header, [](const std::string& title) {
    return std::ranges::any_of(std::array{"time", "timestamp", "date", "datetime", "_time"},
                               [&](const char* word) { return boost::iequals(title, word); });
  });
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

std::optional<Table> findTable(std::string_view text) {
  std::optional<Table> table;
  DateReader dates;
  std::size_t lastLine = 1000;
  for (const char separator : {'\t', ';', ','}) {
    Row header;
    forEachRow(text, separator, [&](const CsvRow& row) {
      if (row.line >= lastLine) return false;
      if (row.cells[0].starts_with('#')) return true;
      const std::size_t time = titledAsTime(header).value_or(0);
      const std::string cell = time < row.cells.size() ? row.cells[time] : "";
      const bool isTime = std::max(header.size(), row.cells.size()) > 1 && parseMoment(cell, dates);
      if (!isTime && (row.cells.size() < 2 || !beginsWithDigit(cell))) {
        header = row.cells;
        return true;
      }
      table = {.separator = separator, .header = header, .first = row};
      lastLine = row.line;
      return false;
    });
  }
  return table;
}

struct Columns {
  std::size_t time = 0;
  bool timeOfDayFollows = false;
  std::size_t load = 1;
  std::size_t count = 2;

  [[nodiscard]] std::string timeIn(const Row& row) const {
    if (time >= row.size()) return {};
    return timeOfDayFollows && time + 1 < row.size() ? row[time] + " " + row[time + 1] : row[time];
  }
};

std::size_t findTimeColumn(const Table& table) {
  if (const auto titled = titledAsTime(table.header);
      titled && (titled == 0 || parseReal(table.first.cells[0]) || !beginsWithDigit(table.first.cells[0])))
    return *titled;
  // A number before a date is a row's index, or the load.
  const Row& row = table.first.cells;
  const auto date = std::ranges::find_if(row, [](const std::string& cell) {
    return beginsWithDigit(cell) && !parseReal(cell) && cell.find_first_of(":-/") != std::string::npos;
  });
  return date == row.end() || !parseReal(row[0]) ? 0 : static_cast<std::size_t>(date - row.begin());
}

Columns findColumns(const Table& table, const std::string& title) {
  const Row& header = table.header;
  const Row& first = table.first.cells;
  Columns columns{.time = findTimeColumn(table), .count = header.size() > 1 ? header.size() : first.size()};
  columns.timeOfDayFollows = columns.time + 1 < first.size() &&
                             first[columns.time].find(':') == std::string::npos &&
                             !parseReal(first[columns.time]) && first[columns.time + 1].find(':') <= 2;
  std::vector<std::size_t> candidates;
  for (std::size_t index = 0; index < columns.count; ++index) {
    const bool isTitled = index < header.size() && boost::iequals(header[index], title);
    if (index != columns.time && index != columns.time + (columns.timeOfDayFollows ? 1 : 0) &&
        (title.empty() || isTitled))
      candidates.push_back(index);
  }
  if (title.empty() && candidates.size() > 1) {
    // Remarks are not load, nor is the index that pandas writes without a title.
    std::erase_if(candidates, [&](std::size_t index) {
      return (index < first.size() && isWords(first[index])) ||
             (index == 0 && header.size() > 1 && header[0].empty());
    });
  }
  if (candidates.empty() || (title.empty() && candidates.size() > 1)) {
    throw k8s::InputError(fmt::format("set load.column to the column that holds the load; the header is: {}",
                                      fmt::join(header, ", ")));
  }
  columns.load = candidates[0];
  // Spreadsheets store a date as days since 1900. These are the years 2009 to 2064.
  if (const double number = parseReal(columns.timeIn(first)).value_or(0);
      number >= 40'000 && number < 60'000) {
    throw k8s::InputError(
        fmt::format("\"{}\" could be a spreadsheet's day number; format the column as 2025-01-31 14:05:00",
                    columns.timeIn(first)));
  }
  return columns;
}

// `line` follows the rows, so that it is a fault's.
LoadSeries readRows(std::string_view text, const Table& table, const Columns& columns, DateReader dates,
                    std::size_t& line) {
  LoadSeries series;
  std::vector<LoadPoint>& points = series.points;
  Duration start = Duration::max();
  forEachRow(text, table.separator, [&](const CsvRow& csv) {
    const Row& row = csv.cells;
    line = csv.line;
    if (line < table.first.line || row[0].starts_with('#')) return true;
    const std::optional<Duration> at = parseMoment(columns.timeIn(row), dates);
    if (!at) {
      throw k8s::InputError(
          fmt::format("\"{}\" is not a time; write 2025-01-31 14:05:00, Unix time, or seconds from the start",
                      columns.timeIn(row)));
    }
    if (row.size() > columns.count)
      throw k8s::InputError("this row has more cells than the header; is a decimal comma unquoted?");
    start = std::min(start, *at);
    const std::optional<double> load =
        parseLoad(columns.load < row.size() ? row[columns.load] : "", table.separator);
    if (!load) {
      ++series.gaps;
      return true;
    }
    if (!points.empty() && (*at == points.back().at ||
                            (points.size() > 1 && (*at > points.back().at) != (points[1].at > points[0].at))))
      throw k8s::InputError("the times are not in order");
    points.push_back({.at = *at, .requests = *load});
    return true;
  });
  if (points.empty()) throw k8s::InputError("no row has a load");
  if (points.front().at > points.back().at) std::ranges::reverse(points);
  for (LoadPoint& point : points) point.at -= start;
  if (start > std::chrono::days(366) && Time(start) < std::chrono::sys_days(std::chrono::year(9000) / 1 / 1))
    series.start = Time(start);
  return series;
}

}  // namespace

// Dates that begin with a day or a month are read both ways, and the whole file must settle which.
LoadSeries parseLoadSeries(const std::string& name, const std::string& text, const std::string& column) {
  const std::string utf8 = asUtf8(text);
  const std::optional<Table> table = findTable(utf8);
  if (!table) throw k8s::InputError(name + ": no row has a time and a number");
  std::vector<LoadSeries> readings;
  std::map<std::size_t, std::string> problemsByLine;
  for (const DateOrder order : {DateOrder::DayFirst, DateOrder::MonthFirst}) {
    std::size_t line = table->first.line;
    try {
      const Columns columns = findColumns(*table, column);
      readings.push_back(readRows(utf8, *table, columns, DateReader(order), line));
      if (DateReader plain; parseMoment(columns.timeIn(table->first.cells), plain)) break;
    } catch (const k8s::InputError& error) {
      problemsByLine.emplace(line, fmt::format("{}:{}: {}", name, line, error.what()));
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

LoadSeries loadSeriesOf(const std::vector<RangeSample>& samples, Duration step) {
  LoadSeries series;
  for (const RangeSample& sample : samples) {
    if (std::isnan(sample.value)) continue;
    if (sample.value < 0 || sample.value > kMaxLoad)
      throw k8s::InputError(
          fmt::format("the query gives {}, which is not a number of requests per second", sample.value));
    series.start = series.start.value_or(sample.at);
    const Duration at = sample.at - *series.start;
    if (!series.points.empty())
      series.gaps +=
          static_cast<std::size_t>(std::max<Count>(((at - series.points.back().at) / step) - 1, 0));
    series.points.push_back({.at = at, .requests = sample.value});
  }
  if (series.points.size() < 2) throw k8s::InputError("the query has no data in that time");
  return series;
}

}  // namespace rollscale::sim
