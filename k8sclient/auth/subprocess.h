#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

struct Command {
  std::vector<std::string> arguments;    // the first is looked up in PATH; no shell is involved
  std::vector<std::string> environment;  // NAME=value, over our own
  bool inheritInput = false;
  int errorDescriptor = 2;
};

struct Completion {
  int exitStatus = 0;  // 128 plus the signal, if one ended it
  std::string output;
};

// These throw std::runtime_error if the program cannot be started.
pid_t spawn(const Command& command, int outputDescriptor);
int waitForExit(pid_t process);
// Kills the program and throws if it takes too long.
Completion runToCompletion(const Command& command, Duration timeout);

}  // namespace rollscale::k8s
