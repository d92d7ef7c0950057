#include "cli/servers_file.h"

#include <filesystem>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "k8sclient/manifests/manifest.h"

namespace rollscale::cli {
namespace {

k8s::Config decodeConnection(const k8s::Field& fields, const std::filesystem::path& folder) {
  const auto file = [&](std::string_view key) {
    return k8s::Secret{.file = fields[key] ? (folder / fields[key].text()).string() : ""};
  };
  const std::string url = fields["url"].required().text();
  if (!url.starts_with("http://") && !url.starts_with("https://"))
    fields["url"].fail("must begin with http:// or https://");
  if (url.find_first_of("?#") != std::string::npos)
    fields["url"].fail("must be the base of the API; put the rest in parameters");
  k8s::Config config{.authority = file("caFile"),
                     .skipVerification = fields["insecureSkipVerify"].flag(),
                     .serverName = fields["serverName"].text(),
                     .token = file("tokenFile"),
                     .certificate = file("certFile"),
                     .key = file("keyFile"),
                     .username = fields["username"].text(),
                     .password = file("passwordFile")};
  try {
    config.server = k8s::parseEndpoint(url, "it", false);
  } catch (const k8s::InputError& error) {
    fields["url"].fail(error.what());
  }
  config.proxy = chooseProxy(config.server, k8s::ProxySettings::fromEnvironment());
  if (!config.server.userInfo.empty())
    fields["url"].fail("may not hold credentials; give username and passwordFile");
  if (config.certificate.empty() != config.key.empty()) fields.fail("needs both certFile and keyFile");
  if (config.username.empty() != config.password.empty()) fields.fail("needs both username and passwordFile");
  if (!config.token.empty() && !config.username.empty())
    fields["tokenFile"].fail("cannot be given together with username");
  if (!config.server.tls && (!config.authority.empty() || !config.certificate.empty()))
    fields["url"].fail("must be https to use certificates");
  return config;
}

ServerEntry decodeServer(const k8s::Field& fields, const std::filesystem::path& folder) {
  fields.allowOnly({"name", "url", "namespaces", "caFile", "certFile", "keyFile", "serverName",
                    "insecureSkipVerify", "tokenFile", "username", "passwordFile", "headers", "parameters"});
  const std::vector<std::string> namespaces = fields["namespaces"].texts();
  if (namespaces.empty())
    fields["namespaces"].fail(R"(must list those that may use the server, or be ["*"] for all)");
  ServerEntry entry{.name = fields["name"].required().text(),
                    .connection = decodeConnection(fields, folder),
                    .server = {.namespaces = {namespaces.begin(), namespaces.end()}}};
  for (const auto& [name, value] : fields["headers"].members()) {
    if (name.empty() || !boost::all(name, boost::is_alnum() || boost::is_any_of("-_")))
      value.fail("is not the name of a header");
    entry.server.headers.emplace_back(name, value.text());
  }
  for (const auto& [name, value] : fields["parameters"].members())
    entry.server.parameters.emplace_back(name, value.text());
  // A slip here would give every namespace the same tenant.
  for (const char* section : {"headers", "parameters"}) {
    for (const auto& [name, value] : fields[section].members()) {
      if (boost::erase_all_copy(value.text(), "${namespace}").find("${") != std::string::npos)
        value.fail("the only placeholder is ${namespace}");
    }
  }
  return entry;
}

}  // namespace

std::vector<ServerEntry> readServersFile(const std::string& path) {
  std::vector<ServerEntry> entries;
  k8s::Manifest::load(path).forEachDocument([&](const k8s::Field& root) {
    root.allowOnly({"servers"});
    for (const k8s::Field& fields : root["servers"].required().items()) {
      ServerEntry entry = decodeServer(fields, std::filesystem::path(path).parent_path());
      if (std::ranges::count(entries, entry.name, &ServerEntry::name) > 0)
        fields["name"].fail("two servers have this name");
      entries.push_back(std::move(entry));
    }
  });
  if (entries.empty()) throw k8s::InputError(path + ": it lists no servers");
  return entries;
}

}  // namespace rollscale::cli
