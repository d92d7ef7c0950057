#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace rollscale::benchmark {

using Instant = std::chrono::steady_clock::time_point;

double secondsBetween(Instant from, Instant to);
double secondsSince(Instant start);
double percentile(std::vector<double> values, double part);

// Every measurement of every run.
class Figures {
 public:
  // Also shows it, as progress.
  void note(const std::string& measure, const std::string& subject, double value);
  // Rows of a Markdown table, with the median and the range.
  void print() const;

 private:
  std::map<std::pair<std::string, std::string>, std::vector<double>> values_;
};

}  // namespace rollscale::benchmark
