#pragma once

#include <string>
#include <vector>

#include <boost/json/fwd.hpp>

namespace rollscale::cli {

using Lines = std::vector<std::string>;

// Both throw if standard output cannot be written.
void print(const std::string& text);
// Control characters are made harmless, since much of the text comes from a cluster.
void printLines(const Lines& lines);
// `format` is json or yaml.
void printData(const boost::json::value& value, const std::string& format);
void printNote(const std::string& note);

std::string formatJson(const boost::json::value& value);
// Pads all but the last cell of each row to the width of its column.
Lines alignColumns(const std::vector<Lines>& rows, const std::string& indent);

}  // namespace rollscale::cli
