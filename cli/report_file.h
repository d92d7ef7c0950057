#pragma once

#include <string>
#include <vector>

namespace rollscale::cli {

// Where --report goes. With an empty path there is none.
class ReportFile {
 public:
  // Finds out before a long run, and without emptying an earlier report, that the path can be written and
  // holds nothing that would be missed. Throws InputError.
  ReportFile(std::string path, const std::vector<std::string>& inputs);

  explicit operator bool() const { return !path_.empty(); }
  // Call it before printing, since a closed pipe ends the program.
  void write(const std::string& page) const;

 private:
  std::string path_;
};

}  // namespace rollscale::cli
