#pragma once

#include <optional>
#include <string>

#include "k8sclient/api/clock.h"
#include "k8sclient/auth/config.h"

namespace rollscale::k8s {

struct Credentials {
  std::string authority;  // PEM, like the next two
  std::string certificate;
  std::string key;
  std::string secret;         // the token or the password
  std::string authorization;  // the header's value
  Time expires;               // when to load them again
};

// Reads files and runs the exec plugin, so it may block. A file that cannot be read in the middle of a
// rotation keeps its `previous` value. Throws InputError.
Credentials loadCredentials(const Config& config, const Credentials& previous, Time now);

}  // namespace rollscale::k8s
