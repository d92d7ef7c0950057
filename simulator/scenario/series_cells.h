#pragma once

#include "simulator/scenario/dates.h"

// The cells of a time series, as Grafana and spreadsheets write them.
namespace rollscale::sim {

std::optional<double> parseReal(std::string_view text);
// A date and time, Unix seconds or milliseconds, seconds from the start, 90s, or 00:01:30.
std::optional<Duration> parseMoment(std::string text, DateReader& dates);
// Whether it is neither a number nor a gap.
bool isWords(const std::string& cell);
// Nothing for a gap. Throws InputError. `separator` is the file's, which hints at what a point or a comma
// means.
std::optional<double> parseLoad(const std::string& cell, char separator);

}  // namespace rollscale::sim
