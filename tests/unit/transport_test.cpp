#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/auth/base64.h"
#include "k8sclient/manifests/files.h"
#include "k8sclient/transport/listener.h"
#include "k8sclient/transport/resolver.h"
#include "simulator/server/virtual_clock.h"
#include "tests/support/client.h"
#include "tests/support/test_server.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

// The server says who it took the caller to be, in the body of a 403, which the binary prints.
class Transport : public ::testing::Test {
 protected:
  std::string kubeconfig(const std::string& user,
                         const std::string& cluster = "certificate-authority: server.crt",
                         const std::string& host = "localhost") {
    return folder.write(
        "config", fmt::format("{{current-context: a, contexts: [{{name: a, context: {{cluster: a, user: "
                              "a}}}}], users: [{{name: a, user: {{{}}}}}],"
                              " clusters: [{{name: a, cluster: {{server: 'https://{}:{}/prefix/', {}}}}}]}}",
                              user, host, server.port(), cluster));
  }
  static std::string attempt(const std::string& file) {
    return runRollscale({"abort", "web", "--kubeconfig", file}).err;
  }

  std::string plugin(const std::string& script, const std::string& more = "") {
    std::filesystem::permissions(folder.write("plugin", "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
    return "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: ./plugin, " + more + "}";
  }

  Folder folder;
  Certificate certificate = makeCertificate(folder, "server", "DNS:localhost");
  Certificate person = makeCertificate(folder, "person", "DNS:person");
  TestServer server{
      certificate, [](Exchange& exchange) {
        const bool expired = exchange.headers["authorization"] == "Bearer old";
        exchange.reply({.status = expired ? 401 : 403,
                        .body = fmt::format("{} auth={} cert={} as={}/{}", exchange.target,
                                            exchange.headers["authorization"], exchange.clientName,
                                            exchange.headers["impersonate-user"],
                                            exchange.headers["impersonate-group"])});
      }};
};

TEST_F(Transport, SendsEachKindOfCredentialBelowThePathPrefix) {
  EXPECT_THAT(attempt(kubeconfig("token: t, as: ann, as-groups: [a, b]")),
              HasSubstr("/prefix/apis/argoproj.io/v1alpha1/namespaces/default/rollouts/web auth=Bearer t "
                        "cert= as=ann/a,b"));
  folder.write("token", "from-file\r\n");
  EXPECT_THAT(attempt(kubeconfig("token: t, tokenFile: token")), HasSubstr("auth=Bearer from-file cert"));
  EXPECT_THAT(attempt(kubeconfig("username: u, password: p")), HasSubstr("auth=Basic dTpw"));
  EXPECT_THAT(attempt(kubeconfig("client-certificate: person.crt, client-key-data: " +
                                 k8s::encodeBase64(k8s::readFile(person.keyFile)))),
              HasSubstr("auth= cert=person"));
  EXPECT_THAT(attempt(kubeconfig(R"(token: "t\r\nImpersonate-User: root")")), HasSubstr("as=/"));
}

TEST_F(Transport, ReadsARotatedPasswordAgain) {
  const TestServer guarded(std::nullopt, [](Exchange& exchange) {
    exchange.reply(
        {.status = exchange.headers["authorization"] == "Basic " + k8s::encodeBase64("u:new") ? 200 : 401});
  });
  Client client({.server = {.tls = false, .host = "127.0.0.1", .port = std::to_string(guarded.port())},
                 .username = "u",
                 .password = {.file = folder.write("password", "old")}});
  EXPECT_EQ(client.send({.path = "/"}).status, 401);
  folder.write("password", "new");
  EXPECT_TRUE(eventually([&] { return client.send({.path = "/"}).ok(); }, std::chrono::seconds(10)));
}

TEST_F(Transport, SendsNoKubeconfigCredentialsInTheClear) {
  const TestServer plain(std::nullopt, [](Exchange& exchange) {
    exchange.reply({.status = 403, .body = "auth=" + exchange.headers["authorization"] + "."});
  });
  EXPECT_THAT(
      attempt(folder.write(
          "config", fmt::format("{{current-context: a, contexts: [{{name: a, context: {{cluster: a, user: "
                                "a}}}}], users: [{{name: a, user: {{token: t}}}}],"
                                " clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{}'}}}}]}}",
                                plain.port()))),
      HasSubstr("auth=."));
}

TEST_F(Transport, VerifiesTheAuthorityAndTheHostName) {
  EXPECT_THAT(attempt(kubeconfig("", "certificate-authority: person.crt")),
              HasSubstr("its certificate is not trusted"));
  EXPECT_THAT(attempt(kubeconfig("", "certificate-authority: server.crt", "127.0.0.1")),
              HasSubstr("IP address mismatch"));
  EXPECT_THAT(attempt(kubeconfig("", "certificate-authority: server.crt, tls-server-name: other")),
              HasSubstr("hostname mismatch"));
  EXPECT_THAT(
      attempt(kubeconfig("", "certificate-authority: server.crt, tls-server-name: localhost", "127.0.0.1")),
      HasSubstr("HTTP 403"));
  EXPECT_THAT(attempt(kubeconfig("", "insecure-skip-tls-verify: true", "127.0.0.1")), HasSubstr("HTTP 403"));
}

TEST_F(Transport, RefusesWhatItDoesNotSupportByName) {
  EXPECT_THAT(attempt(kubeconfig("auth-provider: {name: oidc}")),
              HasSubstr("auth-provider: \"oidc\" is not supported"));
  EXPECT_THAT(attempt(kubeconfig("tokn: t")), HasSubstr("user.tokn: unknown field"));
  EXPECT_THAT(attempt(kubeconfig("", "proxy-url: 'socks5://user:secret@localhost:1'")),
              ::testing::AllOf(HasSubstr("uses socks5"), ::testing::Not(HasSubstr("secret"))));
  EXPECT_EQ(runRollscale({"run", "--kubeconfig", folder / "absent"}).status, 2);
}

TEST_F(Transport, RunsExecPlugins) {
  const std::string answer =
      R"(echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","status":{"token":"'$1-$WHO'"}}')";
  EXPECT_THAT(
      attempt(kubeconfig(plugin("echo \"$KUBERNETES_EXEC_INFO\" >&2\n" + answer,
                                "args: [a], env: [{name: WHO, value: b}], provideClusterInfo: true"))),
      ::testing::AllOf(HasSubstr("auth=Bearer a-b"), HasSubstr(R"("cluster":{"server":"https://localhost)")));
  EXPECT_THAT(attempt(kubeconfig(plugin("exit 3", "installHint: Log in first"))),
              HasSubstr("it exited with status 3. Log in first"));
}

TEST_F(Transport, AsksThePluginAgainAfterA401) {
  folder.write("token", "old");
  Client client(k8s::loadConfig(
      kubeconfig(
          plugin(R"(echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","status":{"token":"'$(cat )" +
                 (folder / "token") + R"()'"}}')")),
      {}));
  EXPECT_EQ(client.send({.path = "/"}).status, 401);
  folder.write("token", "new");
  EXPECT_TRUE(eventually([&] { return client.send({.path = "/"}).status == 403; }));
}

TEST_F(Transport, GoesOnWithTheOldTokenWhileAPluginIsSlow) {
  // Its tokens have always expired, and it answers only while the file exists.
  const std::string gate = folder.write("gate", "first");
  Client client(
      k8s::loadConfig(kubeconfig(plugin("for _ in $(seq 600); do [ -s " + gate + R"( ] || sleep 0.1; done
echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","status":{"expirationTimestamp":"2020-01-01T00:00:00Z","token":"'$(cat )" +
                                        gate + R"()'"}}')")),
                      {}));
  folder.write("gate", "");
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  EXPECT_THAT(client.send({.path = "/"}).body, HasSubstr("auth=Bearer first"));
  folder.write("gate", "second");
  EXPECT_TRUE(
      eventually([&] { return client.send({.path = "/"}).body.find("Bearer second") != std::string::npos; }));
}

TEST(Resolving, ASlowLookupDelaysNeitherOtherHostsNorOneThatIsKnown) {
  sim::VirtualClock clock{Time{}};
  std::promise<void> gate;
  const auto lookups = std::make_shared<std::atomic<int>>(0);
  k8s::Resolver slow(clock, [lookups, opened = gate.get_future().share()] {
    if (++*lookups > 1) opened.wait();
    return k8s::Addresses{.found = {fmt::format("address {}", lookups->load())}};
  });
  k8s::Resolver other(clock, [] { return k8s::Addresses{.found = {"other"}}; });
  const auto answers = [&](k8s::Resolver& resolver, const std::string& address) {
    return eventually([&] {
      const std::optional<k8s::Addresses> addresses = resolver.addressesFor(clock.uptime());
      return addresses && addresses->found == std::vector{address};
    });
  };
  EXPECT_TRUE(answers(slow, "address 1"));
  clock.advance(std::chrono::minutes(1));
  EXPECT_FALSE(slow.addressesFor(clock.uptime()));
  clock.advance(std::chrono::milliseconds(100));
  EXPECT_TRUE(answers(slow, "address 1"));
  EXPECT_TRUE(answers(other, "other"));
  gate.set_value();
  EXPECT_TRUE(answers(slow, "address 2"));
}

TEST_F(Transport, MergesKubeconfigsWithTheFirstDefinitionWinning) {
  const std::string first = folder.write("deeper/first",
                                         "{users: [{name: a, user: {tokenFile: mine}}], contexts: [{name: a, "
                                         "context: {cluster: a, user: a, namespace: shop}}]}");
  folder.write("deeper/mine", "first");
  EXPECT_THAT(runRollscale({"abort", "web"}, {"KUBECONFIG=" + (folder / "absent") + "::" + first + ":" +
                                              kubeconfig("token: second, as: ann")})
                  .err,
              HasSubstr("/namespaces/shop/rollouts/web auth=Bearer first cert= as=/"));
}

TEST_F(Transport, TunnelsThroughAProxy) {
  const TestServer proxy(std::nullopt, [&](Exchange& exchange) {
    const bool allowed = exchange.method == "CONNECT" &&
                         exchange.headers["proxy-authorization"] == "Basic " + k8s::encodeBase64("u:p@ss");
    exchange.write(allowed ? "HTTP/1.1 200 OK\r\n\r\n" : "HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n");
    if (allowed) exchange.tunnel(server.port());
    exchange.keepOpen = false;
  });
  const auto through = [&](const std::string& user) {
    return attempt(kubeconfig(
        "token: t", fmt::format("certificate-authority: server.crt, proxy-url: 'http://{}127.0.0.1:{}'", user,
                                proxy.port())));
  };
  EXPECT_THAT(through("u:p%40ss@"), HasSubstr("auth=Bearer t"));
  EXPECT_THAT(through(""), HasSubstr("the proxy refused the tunnel with HTTP 407"));
}

k8s::Config plainHttp(unsigned port) {
  return {.server = {.tls = false, .host = "127.0.0.1", .port = std::to_string(port)}};
}

TEST(Connections, ArePooledBoundedAndReplacedWhenTheServerHangsUp) {
  const TestServer server(std::nullopt, [](Exchange& exchange) {
    exchange.reply({.status = 200});
    exchange.keepOpen = exchange.target != "/close";
  });
  Client client(plainHttp(server.port()));
  for (const k8s::Response& response :
       client.sendAll(std::vector<k8s::Request>(200, {.method = k8s::Method::Patch, .path = "/"})))
    EXPECT_EQ(response.status, 200);
  EXPECT_EQ(server.connections(), 12);
  for (int round = 0; round < 40; ++round) EXPECT_EQ(client.send({.path = "/close"}).status, 200);
}

TEST(Connections, TimeOutAndNeverRepeatAWriteThatMayHaveLanded) {
  std::atomic<int> writes = 0;
  const TestServer server(std::nullopt, [&](Exchange& exchange) {
    if (exchange.target == "/") exchange.reply({.status = 200});
    exchange.keepOpen = exchange.method == "GET";
    writes += exchange.keepOpen ? 0 : 1;
  });
  Client client(plainHttp(server.port()));
  EXPECT_THAT(client.send({.path = "/silent", .timeout = Duration(100)}).problem(),
              HasSubstr("no answer in time"));
  EXPECT_TRUE(client.send({.path = "/"}).ok());
  EXPECT_EQ(client.send({.method = k8s::Method::Patch, .path = "/dropped"}).status, 0);
  EXPECT_EQ(writes, 1);
}

TEST(Listener, RefusesOversizedRequestsAndGoesOn) {
  k8s::EventLoop loop;
  const k8s::Listener listener(loop, "127.0.0.1:0",
                               [](const auto& visit, const auto& reply) { reply({.body = visit.target}); });
  k8s::HttpApi api(loop, {.server = k8s::parseEndpoint(listener.address(), "address", false)}, "tests");
  const auto ask = [&](k8s::Request request) {
    std::optional<k8s::Response> answer;
    api.send(std::move(request), [&](k8s::Response response) { answer = std::move(response); });
    loop.runUntil([&] { return answer.has_value(); });
    return answer.value_or(k8s::Response{});
  };
  EXPECT_FALSE(ask({.path = "/" + std::string(9000, 'a')}).ok());
  EXPECT_FALSE(ask({.method = k8s::Method::Post, .path = "/", .body = std::string(70000, 'a')}).ok());
  EXPECT_EQ(ask({.path = "/fine"}).body, "/fine");
  EXPECT_THROW(k8s::Listener(loop, "8091", nullptr), k8s::InputError);
}

}  // namespace
}  // namespace rollscale::testing
