#include "cli/completion.h"

#include <set>

#include <CLI/CLI.hpp>

#include "cli/session.h"
#include "k8sclient/objects/parsed_json.h"
#include "reconciler/names.h"

namespace rollscale::cli {
namespace {

constexpr std::string_view kBash = R"sh(_rollscale() {
  local lines
  mapfile -t lines < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
  ((${#lines[@]})) || return
  [[ ${lines[-1]} == :0 ]] && compopt -o default
  COMPREPLY=("${lines[@]:0:${#lines[@]}-1}")
}
complete -F _rollscale rollscale
)sh";

constexpr std::string_view kZsh = R"sh(#compdef rollscale
_rollscale() {
  local -a lines=("${(@f)$(${~words[1]} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  compset -P '--*='
  if [[ $lines[-1] == :0 ]]; then
    _files
  else
    lines=("${(@)${(@)lines[1,-2]//:/\\:}/$'\t'/:}")
    _describe rollscale lines
  fi
}
if [[ $funcstack[1] == _rollscale ]]; then _rollscale; else compdef _rollscale rollscale; fi
)sh";

constexpr std::string_view kFish = R"sh(function __rollscale_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l lines ($words[1] __complete $words[2..] "$word" 2>/dev/null)
    if test "$lines[-1]" = :0
        __fish_complete_path "$word"
    else
        set -l option (string match -r -- '^--[^=]*=' "$word")
        string join -- \n "$option"$lines[..-2]
    end
end
complete -c rollscale -f -a '(__rollscale_complete)'
)sh";

// Where a command line has got to.
struct Position {
  CLI::App* command = nullptr;
  CLI::Option* awaitingValue = nullptr;
  bool hasArgument = false;
};

Position follow(CLI::App& app, const Lines& words) {
  Position at{.command = &app};
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    // Bash makes a word of the equals sign.
    if (word == "=") continue;
    std::string value = word;
    if (!at.awaitingValue && word.starts_with('-')) {
      CLI::Option* option = at.command->get_option_no_throw(word.substr(0, equals));
      if (option && option->get_expected_min() > 0) at.awaitingValue = option;
      if (equals == std::string::npos || equals + 1 == word.size()) continue;
      value = word.substr(equals + 1);
    }
    if (CLI::Option* option = std::exchange(at.awaitingValue, nullptr)) {
      if (option->get_group() == "Cluster" && option->empty()) option->add_result(value)->run_callback();
    } else if (const auto named =
                   at.command->get_subcommands([&](CLI::App* each) { return each->check_name(word); });
               !named.empty()) {
      at.command = named[0];
    } else {
      at.hasArgument = true;
    }
  }
  return at;
}

// A cluster that cannot be asked offers nothing.
Lines namesIn(const CommonFlags& common, const std::vector<k8s::Resource>& resources) {
  std::set<std::string> found;
  for (const k8s::Resource& resource : resources) {
    try {
      Session session(common);
      const k8s::Response list =
          session.call({.path = resource.collection(resource.plural == "namespaces" ? "" : session.ns),
                        .metadataOnly = true,
                        .timeout = std::chrono::seconds(1)});
      const k8s::ParsedJson parsed(list.body);
      for (const k8s::Field& item : parsed["items"].items()) found.insert(item["metadata"]["name"].text());
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return {found.begin(), found.end()};
}

Lines valuesOf(const CLI::Option& option, const CLI::App& command, const CommonFlags& common) {
  const std::string type = option.get_type_name();
  if (type == "NAMESPACE") return namesIn(common, {{.apiVersion = "v1", .plural = "namespaces"}});
  if (type == "NAME") {
    if (command.get_name() == "survey") return namesIn(common, {names::hpas(), names::scaledObjects()});
    if (command.get_name().ends_with("pin") || command.get_name() == "history")
      return namesIn(common, {names::autoscalers()});
    return command.get_name() == "explain"
               ? namesIn(common, {names::rollouts(), names::autoscalers(), names::hpas()})
               : namesIn(common, {names::rollouts()});
  }
  // CLI11 shows choices as TEXT:{a,b}.
  const std::size_t brace = type.find('{');
  return brace == std::string::npos
             ? Lines()
             : CLI::detail::split(type.substr(brace + 1, type.size() - brace - 2), ',');
}

Lines commandsAndOptionsOf(const CLI::App& command, bool options) {
  Lines candidates;
  for (const CLI::App* each : command.get_subcommands({}))
    candidates.push_back(each->get_name() + "\t" + each->get_description());
  if (!options && !candidates.empty()) return candidates;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames())
      candidates.push_back("--" + name + "\t" + option->get_description());
  }
  return candidates;
}

}  // namespace

std::string completionScript(const std::string& shell) {
  if (shell == "bash") return std::string(kBash);
  return std::string(shell == "zsh" ? kZsh : kFish);
}

Lines complete(CLI::App& app, const CommonFlags& common, Lines words) {
  if (words.empty()) words.emplace_back();
  const std::size_t equals =
      words.back().starts_with('-') || words.back() == "=" ? words.back().find('=') + 1 : 0;
  const std::string begun = words.back().substr(equals);
  words.back().resize(equals);
  if (equals == 0) words.pop_back();

  const Position at = follow(app, words);
  const CLI::Option* option = at.awaitingValue;
  if (!option && !at.hasArgument && !begun.starts_with('-')) {
    const auto arguments = at.command->get_options([](CLI::Option* each) { return each->get_positional(); });
    if (!arguments.empty()) option = arguments[0];
  }
  if (option && option->get_type_name().starts_with("FILE")) return {":0"};
  Lines candidates = option ? valuesOf(*option, *at.command, common)
                            : commandsAndOptionsOf(*at.command, begun.starts_with('-'));
  std::erase_if(candidates, [&](const std::string& each) { return !each.starts_with(begun); });
  candidates.emplace_back(":4");
  return candidates;
}

}  // namespace rollscale::cli
