#include "cli/report_file.h"

#include <filesystem>
#include <fstream>

#include <boost/algorithm/string/predicate.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {
namespace {

bool holdsSomethingElse(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || boost::iends_with(path, ".html")) return false;
  std::string firstWord;
  return std::ifstream(path) >> firstWord && !boost::iequals(firstWord, "<!doctype");
}

}  // namespace

ReportFile::ReportFile(std::string path, const std::vector<std::string>& inputs) : path_(std::move(path)) {
  if (path_.empty()) return;
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(path_, input == "-" ? "/dev/stdin" : input, absent))
      throw k8s::InputError("--report would replace " + input + ", which is an input");
  }
  if (holdsSomethingElse(path_))
    throw k8s::InputError("--report would replace " + path_ + ", which is not HTML");
  if (!std::ofstream(path_, std::ios::app)) throw k8s::InputError("cannot write to " + path_);
}

void ReportFile::write(const std::string& page) const {
  if (!(std::ofstream(path_) << page << std::flush)) throw std::runtime_error("cannot write to " + path_);
}

}  // namespace rollscale::cli
