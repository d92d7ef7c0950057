#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/api/resource.h"
#include "k8sclient/auth/base64.h"
#include "k8sclient/auth/endpoint.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/selector.h"
#include "k8sclient/objects/timestamp.h"
#include "tests/support/client.h"

namespace rollscale::k8s {
namespace {

std::optional<std::int64_t> milliOf(std::string_view text) {
  const std::optional<Quantity> quantity = Quantity::parse(text);
  return quantity ? std::optional(quantity->milli()) : std::nullopt;
}

TEST(Quantity, ReadsEveryNotationAndRoundsUp) {
  const std::map<std::string, std::int64_t> cases{
      {"250m", 250}, {".5", 500}, {"5.", 5000},    {"+1k", 1000000},         {"1E3", 1000000},
      {"1e-3", 1},   {"1n", 1},   {"1000001n", 2}, {"1.5Gi", 1610612736000}, {"0.1Ki", 102400},
      {"-1n", -1},   {"0", 0},    {"0e999999", 0}, {"1e-999999", 1},         {" 2 ", 2000}};
  for (const auto& [text, milli] : cases) EXPECT_EQ(milliOf(text), milli) << text;
  for (const char* text : {"1E", "9e30", "99999999999999999999999999999999999999999999Ei"})
    EXPECT_EQ(milliOf(text), INT64_MAX) << text;
  for (const char* text :
       {"", ".", "1K", "1ki", "5MB", "1 m", "1e", "1e+-1", "m", "--1", "1.2.3", "1i", "1e99999999999"})
    EXPECT_EQ(milliOf(text), std::nullopt) << text;
}

TEST(Quantity, ApproximatesAsKubernetesDoes) {
  const auto approximate = [](std::string_view text) { return Quantity::parse(text).value().approximate(); };
  EXPECT_EQ(approximate("0.3"), 300 * 0.001);
  EXPECT_EQ(approximate("0.07"), 70 * 0.001);
  EXPECT_EQ(approximate("2"), 2);
}

TEST(Quantity, PrintsTheLargestWholeUnit) {
  EXPECT_EQ(formatQuantity(1500), "1500m");
  EXPECT_EQ(formatQuantity(2000000), "2k");
  EXPECT_EQ(formatQuantity(1610612736000, Notation::Binary), "1536Mi");
  EXPECT_EQ(formatQuantity(1000000, Notation::Binary), "1k");
}

TEST(Timestamps, ReadOffsetsAndFractions) {
  const Time time = parseTime("2024-02-29T23:30:00.123456789-01:00").value();
  EXPECT_EQ(formatTime(time), "2024-03-01T00:30:00Z");
  EXPECT_EQ(formatMicroTime(time), "2024-03-01T00:30:00.123000Z");
  for (const char* text : {"", "2023-02-29T00:00:00Z", "2024-01-01 00:00:00Z", "2024-01-01T24:00:00Z",
                           "2024-01-01T00:00:00", "2024-01-01T00:00:00.Z"})
    EXPECT_FALSE(parseTime(text)) << text;
  EXPECT_EQ(parseDuration("1h0m15.012s"), Duration(3615012));
  EXPECT_EQ(parseDuration("250ms"), Duration(250));
  for (const char* text : {"", "15", "-1s", "1d", "s", "nans", "1e30h"})
    EXPECT_FALSE(parseDuration(text)) << text;
}

TEST(Selectors, MatchAsKubernetesDoes) {
  const Labels labels{{"app", "web"}, {"tier", ""}};
  for (const char* text : {"", "app=web", " app == web , tier", "app in (api, web)", "zone!=a",
                           "zone notin (a)", "!zone", "tier="})
    EXPECT_TRUE(Selector::parse(text).matches(labels)) << text;
  for (const char* text : {"app=api", "app!=web", "zone", "!tier", "zone in (a)", "app=web,app=api"})
    EXPECT_FALSE(Selector::parse(text).matches(labels)) << text;
  for (const char* text : {",", "a=b,", "a in b", "a in (b", "a b", "a=b&c", "=b"})
    EXPECT_THROW(Selector::parse(text), InputError) << text;
}

TEST(Selectors, PrintSortedAndRefuseTextThatWouldChangeTheirMeaning) {
  EXPECT_EQ(
      Selector::decode(
          Field(testing::yaml(
              "{matchLabels: {b: '2'}, matchExpressions: [{key: a, operator: NotIn, values: [z, x]}]}")))
          .text(),
      "a notin (x,z),b=2");
  EXPECT_THROW(Selector::decode(Field(testing::yaml("matchLabels: {a: 'b,c=d'}"))), FieldError);
}

TEST(Paths, KeepNamesAsText) {
  const Resource pods{.apiVersion = "v1", .plural = "pods"};
  EXPECT_EQ(withQuery(pods.object({.ns = "a/b", .name = "c?d\r\n"}),
                      {{"labelSelector", "x=1&y"}, {"continue", ""}}),
            "/api/v1/namespaces/a%2Fb/pods/c%3Fd%0D%0A?labelSelector=x%3D1%26y");
  EXPECT_EQ(printable("a\nb\033[2J"), "a\\x0ab\\x1b[2J");
}

TEST(Base64, RoundTrips) {
  for (const std::string text : {"", "a", "ab", "abc"})
    EXPECT_EQ(decodeBase64(encodeBase64(text) + "\n"), text);
  EXPECT_FALSE(decodeBase64("-----BEGIN"));
}

TEST(Proxies, AreChosenAsGoChoosesThem) {
  const auto isProxied = [](const char* server) {
    return chooseProxy(
               parseEndpoint(server, "server", true),
               {.httpsProxy = "proxy.test:3128", .noProxy = "A.com, .b.com,10.0.0.0/9,c.com:6443,fd00::/8"})
        .has_value();
  };
  for (const char* server : {"a.com", "x.a.com", "x.b.com", "10.127.0.1", "c.com:6443", "[fd00::1]:6443",
                             "localhost", "127.0.0.9", "http://d.com"})
    EXPECT_FALSE(isProxied(server)) << server;
  for (const char* server : {"xa.com", "b.com", "10.128.0.1", "c.com", "[fe00::1]"})
    EXPECT_TRUE(isProxied(server)) << server;
}

}  // namespace
}  // namespace rollscale::k8s
