#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <sys/types.h>
#include <vector>

#include "strategies/units.h"

namespace rollscale::testing {

using Arguments = std::vector<std::string>;

std::string sourcePath(const std::string& relative);
std::string buildPath(const std::string& relative);

// A new folder, which is removed with all that is in it.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  // Returns the file's path. It is replaced in one step, as a rotated token is.
  std::string write(const std::string& name,
                    const std::string& content) const;  // NOLINT(modernize-use-nodiscard)

 private:
  std::filesystem::path path_;
};

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

Result runProgram(const Arguments& command, const Arguments& environment = {});
// Returns its output, and throws if it fails.
std::string mustRun(const Arguments& command, const Arguments& environment = {});
Result runRollscale(Arguments arguments, const Arguments& environment = {});

// A program that runs until it is stopped or this is destroyed.
class Process {
 public:
  explicit Process(const Arguments& command, const Arguments& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  // Returns its exit status.
  int stop(int number);
  [[nodiscard]] std::string log() const;
  // A figure from /proc/PID/status, such as VmRSS, in its own unit.
  [[nodiscard]] double statusFigure(const std::string& name) const;
  [[nodiscard]] double cpuSeconds() const;
  [[nodiscard]] Count openFiles() const;

 private:
  Folder folder_;
  pid_t id_ = 0;
};

// Polls until the condition holds. Returns false if it never does.
bool eventually(const std::function<bool()>& condition, Duration timeout = std::chrono::seconds(60));
void sleepFor(Duration duration);
Time wallClock();

}  // namespace rollscale::testing
