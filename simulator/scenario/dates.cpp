#include "simulator/scenario/dates.h"

#include <algorithm>
#include <date/date.h>
#include <sstream>

#include "k8sclient/objects/timestamp.h"

namespace rollscale::sim {
namespace {

std::optional<Time> readAs(const std::string& format, const std::string& text) {
  // The mark at the end makes sure that all of the text fits.
  std::istringstream stream(text + "$");
  Time time;
  date::from_stream(stream, (format + " $").c_str(), time);
  // An earlier year is one of two digits, which could stand in any place.
  return stream.fail() || time < Time(-std::chrono::days(1)) ? std::nullopt : std::optional(time);
}

}  // namespace

DateReader::DateReader(DateOrder order) {
  std::vector<std::string> days{"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%b %d %Y"};
  if (order == DateOrder::DayFirst) days.insert(days.end(), {"%d.%m.%Y", "%d/%m/%Y", "%d-%m-%Y"});
  if (order == DateOrder::MonthFirst) days.insert(days.end(), {"%m.%d.%Y", "%m/%d/%Y", "%m-%d-%Y"});
  for (const std::string& day : days) {
    for (const char* time :
         {" %H:%M:%12S", " %H:%M", "T%H:%M:%12S", "T%H:%M", " %I:%M:%12S %p", " %I:%M %p"}) {
      for (const char* zone : {"", " Z", " UTC", " %Ez", " %z"}) formats_.push_back(day + time + zone);
    }
    formats_.push_back(day);
  }
}

std::optional<Time> DateReader::read(std::string text) {
  constexpr std::size_t kLongest = 50;
  std::erase(text, ',');
  if (text.size() > kLongest || text.find('$') != std::string::npos) return std::nullopt;
  for (std::string& format : formats_) {
    if (const std::optional<Time> time = readAs(format, text)) {
      std::swap(format, formats_.front());
      return time;
    }
  }
  return std::nullopt;
}

std::optional<Duration> parseSpan(std::string_view text) {
  const std::size_t mark = text.find('d');
  if (mark == std::string_view::npos) return k8s::parseDuration(text);
  const std::string_view number = text.substr(0, mark);
  const std::string_view rest = text.substr(mark + 1);
  const std::optional<Duration> hours = k8s::parseDuration(std::string(number) + "h");
  const std::optional<Duration> more = rest.empty() ? Duration() : k8s::parseDuration(rest);
  if (!hours || !more || number.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  return (24 * *hours) + *more;
}

}  // namespace rollscale::sim
