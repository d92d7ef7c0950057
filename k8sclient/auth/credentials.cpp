#include "k8sclient/auth/credentials.h"

#include <unistd.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/auth/base64.h"
#include "k8sclient/auth/subprocess.h"
#include "k8sclient/manifests/files.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {
namespace {

constexpr Duration kRereadPeriod = std::chrono::seconds(50);
constexpr Duration kPluginTimeout = std::chrono::seconds(60);
constexpr Duration kInteractiveTimeout = std::chrono::minutes(10);
constexpr std::string_view kBearer = "Bearer ";

std::string currentValue(const Secret& secret, const std::string& previous) {
  if (secret.file.empty()) return secret.data;
  const std::string& fallback = previous.empty() ? secret.data : previous;
  try {
    const std::string value = readTrimmed(secret.file);
    if (value.empty()) throw InputError(secret.file + ": the file is empty");
    return value;
  } catch (const InputError&) {
    if (fallback.empty()) throw;
    return fallback;
  }
}

std::string askPlugin(const ExecPlugin& plugin) {
  const bool interactive = plugin.wantsTerminal && isatty(STDIN_FILENO) == 1;
  if (plugin.needsTerminal && !interactive) throw InputError("it needs a terminal");
  boost::json::object spec{{"interactive", interactive}};
  if (!plugin.clusterInfo.empty()) spec["cluster"] = boost::json::parse(plugin.clusterInfo);
  Command command{
      .arguments = plugin.command, .environment = plugin.environment, .inheritInput = interactive};
  command.environment.push_back(
      "KUBERNETES_EXEC_INFO=" +
      boost::json::serialize(boost::json::object{
          {"apiVersion", plugin.apiVersion}, {"kind", "ExecCredential"}, {"spec", spec}}));
  Completion completion = runToCompletion(command, interactive ? kInteractiveTimeout : kPluginTimeout);
  if (completion.exitStatus != 0)
    throw InputError("it exited with status " + std::to_string(completion.exitStatus));
  return std::move(completion.output);
}

void applyPlugin(const ExecPlugin& plugin, Credentials& credentials) {
  try {
    const ParsedJson reply(askPlugin(plugin));
    if (reply["apiVersion"].text() != plugin.apiVersion)
      throw InputError("it did not answer in " + plugin.apiVersion);
    const Field status = reply["status"];
    const std::string token = status["token"].text();
    if (!token.empty()) credentials.authorization = std::string(kBearer) + token;
    credentials.certificate = status["clientCertificateData"].text();
    credentials.key = status["clientKeyData"].text();
    if (credentials.certificate.empty() != credentials.key.empty() ||
        (token.empty() && credentials.key.empty())) {
      throw InputError("it gave neither a token nor a certificate with its key");
    }
    credentials.expires = status["expirationTimestamp"].time().value_or(Time::max());
  } catch (const std::runtime_error& error) {
    throw InputError("credential plugin " + plugin.command[0] + ": " + error.what() +
                     (plugin.installHint.empty() ? "" : ". " + plugin.installHint));
  }
}

}  // namespace

Credentials loadCredentials(const Config& config, const Credentials& previous, Time now) {
  Credentials credentials{.authority = currentValue(config.authority, previous.authority),
                          .certificate = currentValue(config.certificate, previous.certificate),
                          .key = currentValue(config.key, previous.key),
                          .expires = now + kRereadPeriod};
  if (config.exec) {
    applyPlugin(*config.exec, credentials);
  } else if (!config.token.empty()) {
    credentials.secret = currentValue(config.token, previous.secret);
    credentials.authorization = std::string(kBearer) + credentials.secret;
  } else if (!config.username.empty()) {
    credentials.secret = currentValue(config.password, previous.secret);
    credentials.authorization = "Basic " + encodeBase64(config.username + ":" + credentials.secret);
  }
  return credentials;
}

}  // namespace rollscale::k8s
