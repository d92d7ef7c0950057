#pragma once

#include <CLI/App.hpp>

#include "cli/commands.h"
#include "cli/output.h"

// Shell completion, from the commands' own definitions. The shells ask as kubectl asks its plugins.
namespace rollscale::cli {

inline constexpr std::string_view kCompletionRequest = "__complete";

std::string completionScript(const std::string& shell);
// Candidates for the last word, each with a tab and its description. A last line ":0" asks for file names,
// and ":4" for none. `common` is where the app's own cluster flags are stored.
Lines complete(CLI::App& app, const CommonFlags& common, Lines words);

}  // namespace rollscale::cli
