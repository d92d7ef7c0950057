#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "tests/cluster/cluster_test.h"
#include "tests/support/test_server.h"

// Each input here is endless or would expand without bound, so only a limit can end the test.
namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Limits : public ::testing::Test {
 protected:
  static Arguments capped(int mebibytes, Arguments arguments) {
    arguments.insert(arguments.begin(), {"prlimit", fmt::format("--data={}", mebibytes << 20), "--cpu=20",
                                         buildPath("rollscale")});
    return arguments;
  }

  static std::string refusalOf(const std::string& file, int mebibytes) {
    const Result result = runProgram(capped(mebibytes, {"explain", "-f", file}));
    EXPECT_EQ(result.status, 2);
    return result.err;
  }

  Arguments operatorOf(const TestServer& server, int mebibytes) {
    return capped(
        mebibytes,
        {"run", "--listen=127.0.0.1:0",
         "--kubeconfig=" +
             folder.write(
                 "kubeconfig",
                 fmt::format("{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}], "
                             "clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{}'}}}}]}}",
                             server.port()))});
  }

  static void replyWithoutEnd(Exchange& exchange) {
    exchange.keepOpen = false;
    exchange.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    const std::string chunk = "10000\r\n" + std::string(0x10000, 'x') + "\r\n";
    while (exchange.write(chunk)) continue;
  }

  static void replyWithEmptyList(const Exchange& exchange) {
    exchange.reply({.status = 200, .body = R"({"metadata":{"resourceVersion":"1"},"items":[]})"});
  }

  static bool logs(const Process& process, const std::string& text) {
    return eventually([&] { return process.log().find(text) != std::string::npos; });
  }

  Folder folder;
};

TEST_F(Limits, FilesAreRefusedUnderAMemoryCap) {
  std::filesystem::resize_file(folder.write("huge.yaml", ""), std::uintmax_t{100} << 30);
  EXPECT_THAT(refusalOf(folder / "huge.yaml", 64), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusalOf("/dev/zero", 512), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusalOf(folder.write("deep.yaml", std::string(1000000, '[')), 64),
              HasSubstr("nested deeper than the limit"));
  for (const char* pair : {"[*a{0}, *a{0}]", "{{a: *a{0}, b: *a{0}}}"}) {
    std::string laughs = "a0: &a0 []\n";
    for (int level = 1; level < 90; ++level)
      laughs += fmt::format("a{0}: &a{0} {1}\n", level, fmt::format(fmt::runtime(pair), level - 1));
    EXPECT_THAT(refusalOf(folder.write("laughs.yaml", laughs), 512),
                HasSubstr("aliases expand past the limit"));
  }
}

TEST_F(Limits, AnEndlessWatchEventIsRefusedUnderAMemoryCap) {
  const TestServer server({}, [](Exchange& exchange) {
    (exchange.target.find("watch=true") == std::string::npos ? replyWithEmptyList(exchange)
                                                             : replyWithoutEnd(exchange));
  });
  const Process process(operatorOf(server, 128));
  EXPECT_TRUE(logs(process, "limit of 8 MiB")) << process.log();
}

TEST_F(Limits, AnEndlessReplyIsRefusedUnderAMemoryCap) {
  const TestServer server({}, [](Exchange& exchange) {
    (exchange.target.find("/services") == std::string::npos ? replyWithEmptyList(exchange)
                                                            : replyWithoutEnd(exchange));
  });
  const Process process(operatorOf(server, 160));
  EXPECT_TRUE(logs(process, "limit of 32 MiB")) << process.log();
  EXPECT_LT(process.statusFigure("VmHWM"), 96 * 1024);
}

TEST_F(Limits, AListOfVeryLargeObjectsIsReadInSmallerPages) {
  const TestServer server({}, [](Exchange& exchange) {
    const bool isTooLarge = exchange.target.find("/services?limit=100") != std::string::npos;
    (isTooLarge ? replyWithoutEnd(exchange) : replyWithEmptyList(exchange));
  });
  const Process process(operatorOf(server, 160));
  ASSERT_TRUE(logs(process, "limit of 32 MiB")) << process.log();
  EXPECT_TRUE(eventually([&] { return fetch(addressOf(process), "/readyz").ok(); }));
}

TEST_F(Limits, LargeRequestsToOurListenerAreRefusedUnderAMemoryCap) {
  const TestServer server({}, replyWithEmptyList);
  const Process process(operatorOf(server, 32));
  ASSERT_TRUE(logs(process, "listening on"));
  const std::string address = addressOf(process);
  const std::string large(std::size_t{48} << 20, 'x');
  Client client({.server = k8s::parseEndpoint(address, "address", false)});
  EXPECT_FALSE(client.send({.path = "/healthz?" + large}).ok());
  EXPECT_FALSE(client.send({.method = k8s::Method::Post, .path = "/healthz", .body = large}).ok());
  EXPECT_TRUE(fetch(address, "/healthz").ok());
}

}  // namespace
}  // namespace rollscale::testing
