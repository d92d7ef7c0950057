#include "k8sclient/auth/subprocess.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <map>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#include "k8sclient/manifests/files.h"

namespace rollscale::k8s {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& overrides) {
  std::map<std::string, std::string> byName;
  const auto set = [&](const std::string& entry) { byName[entry.substr(0, entry.find('='))] = entry; };
  for (char** entry = environ; *entry; ++entry) set(*entry);
  for (const std::string& entry : overrides) set(entry);
  std::vector<std::string> entries;
  entries.reserve(byName.size());
  for (auto& [name, entry] : byName) entries.push_back(std::move(entry));
  return entries;
}

// Returns false if the output has not ended by the deadline.
bool readToEnd(int descriptor, std::chrono::steady_clock::time_point deadline, std::string& output) {
  std::array<char, 16384> block{};
  while (output.size() < kMaxFileBytes) {
    const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()).count();
    pollfd wanted{.fd = descriptor, .events = POLLIN, .revents = 0};
    if (left <= 0) break;
    if (poll(&wanted, 1, static_cast<int>(left)) <= 0) continue;
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count <= 0) return true;
    output.append(block.data(), static_cast<std::size_t>(count));
  }
  return false;
}

}  // namespace

pid_t spawn(const Command& command, int outputDescriptor) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environmentWith(command.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!command.inheritInput)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, outputDescriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, command.errorDescriptor, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments.at(0).c_str(), &actions, nullptr,
                                 pointersTo(arguments).data(), pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + arguments[0]);
  return process;
}

int waitForExit(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Completion runToCompletion(const Command& command, Duration timeout) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const auto closeEnd = [](const int* end) { close(*end); };
  const std::unique_ptr<int, decltype(closeEnd)> reading(ends.data());
  std::unique_ptr<int, decltype(closeEnd)> writing(&ends[1]);
  const pid_t process = spawn(command, *writing);
  writing.reset();

  Completion completion;
  const bool finished = readToEnd(*reading, std::chrono::steady_clock::now() + timeout, completion.output);
  if (!finished) kill(process, SIGKILL);
  completion.exitStatus = waitForExit(process);
  if (!finished) throw std::runtime_error(command.arguments[0] + " did not finish in time");
  return completion;
}

}  // namespace rollscale::k8s
