#include "cli/output.h"

#include <iostream>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "k8sclient/log.h"
#include "k8sclient/manifests/yaml_writer.h"

namespace rollscale::cli {
namespace {

// Boost.JSON neither indents nor prints 0.5 as 0.5.
void appendJson(const boost::json::value& value, const std::string& indent, std::string& text) {
  const std::string deeper = indent + "  ";
  const char* separator = "\n";
  if (const auto* members = value.if_object(); members && !members->empty()) {
    text += '{';
    for (const auto& member : *members) {
      text += std::exchange(separator, ",\n") + deeper + boost::json::serialize(member.key()) + ": ";
      appendJson(member.value(), deeper, text);
    }
    text += "\n" + indent + "}";
  } else if (const auto* items = value.if_array(); items && !items->empty()) {
    text += '[';
    for (const auto& item : *items) {
      text += std::exchange(separator, ",\n") + deeper;
      appendJson(item, deeper, text);
    }
    text += "\n" + indent + "]";
  } else {
    text += value.is_double() ? fmt::format("{:.12g}", value.get_double()) : boost::json::serialize(value);
  }
}

}  // namespace

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw std::runtime_error("cannot write to standard output");
}

void printLines(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += k8s::printable(line) + "\n";
  print(text);
}

void printData(const boost::json::value& value, const std::string& format) {
  print(format == "json" ? formatJson(value) : k8s::formatYaml(value));
}

void printNote(const std::string& note) {
  std::cerr << "note: " << k8s::printable(note) << '\n';
}

std::string formatJson(const boost::json::value& value) {
  std::string text;
  appendJson(value, "", text);
  return text + "\n";
}

Lines alignColumns(const std::vector<Lines>& rows, const std::string& indent) {
  std::vector<std::size_t> widths;
  for (const Lines& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  Lines lines;
  for (const Lines& row : rows) {
    std::string& line = lines.emplace_back(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += column + 1 < row.size() ? fmt::format("{:<{}}  ", row[column], widths[column]) : row[column];
    }
  }
  return lines;
}

}  // namespace rollscale::cli
