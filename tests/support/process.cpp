#include "tests/support/process.h"

#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <fstream>
#include <thread>
#include <unistd.h>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/auth/subprocess.h"
#include "k8sclient/manifests/files.h"

namespace rollscale::testing {
namespace {

int createFile(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

}  // namespace

std::string sourcePath(const std::string& relative) {
  return ROLLSCALE_SOURCE_DIR "/" + relative;
}

std::string buildPath(const std::string& relative) {
  return ROLLSCALE_BINARY_DIR "/" + relative;
}

Folder::Folder(const std::filesystem::path& parent) {
  std::string pattern = parent / "rollscale-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& content) const {
  const std::filesystem::path path = path_ / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path.string() + ".new", std::ios::binary) << content;
  std::filesystem::rename(path.string() + ".new", path);
  return path;
}

Result runProgram(const Arguments& command, const Arguments& environment) {
  const Folder folder;
  const int errors = createFile(folder / "err");
  const k8s::Completion completion =
      k8s::runToCompletion({.arguments = command, .environment = environment, .errorDescriptor = errors},
                           std::chrono::minutes(10));
  close(errors);
  return {.status = completion.exitStatus, .out = completion.output, .err = k8s::readFile(folder / "err")};
}

std::string mustRun(const Arguments& command, const Arguments& environment) {
  const Result result = runProgram(command, environment);
  if (result.status != 0)
    throw std::runtime_error(fmt::format("{} failed: {}{}", fmt::join(command, " "), result.out, result.err));
  return result.out;
}

Result runRollscale(Arguments arguments, const Arguments& environment) {
  arguments.insert(arguments.begin(), buildPath("rollscale"));
  return runProgram(arguments, environment);
}

Process::Process(const Arguments& command, const Arguments& environment) {
  const int log = createFile(folder_ / "log");
  // A test that crashes must not leave a control plane behind.
  Arguments tied{"setpriv", "--pdeathsig", "KILL"};
  tied.insert(tied.end(), command.begin(), command.end());
  id_ = k8s::spawn({.arguments = tied, .environment = environment, .errorDescriptor = log}, log);
  close(log);
}

Process::~Process() {
  if (id_ != 0) stop(SIGKILL);
}

void Process::signal(int number) const {
  if (id_ != 0) kill(id_, number);
}

int Process::stop(int number) {
  signal(number);
  return id_ == 0 ? -1 : k8s::waitForExit(std::exchange(id_, 0));
}

std::string Process::log() const {
  return k8s::readFile(folder_ / "log");
}

double Process::statusFigure(const std::string& name) const {
  const std::string status = k8s::readFile(fmt::format("/proc/{}/status", id_));
  return std::stod(status.substr(status.find(name + ":") + name.size() + 1));
}

double Process::cpuSeconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(id_, &clock) != 0 || clock_gettime(clock, &used) != 0)
    throw std::runtime_error("the process has gone: " + log());
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

Count Process::openFiles() const {
  return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", id_)), {});
}

bool eventually(const std::function<bool()>& condition, Duration timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    sleepFor(Duration(50));
  }
  return true;
}

Time wallClock() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

void sleepFor(Duration duration) {
  std::this_thread::sleep_for(duration);
}

}  // namespace rollscale::testing
