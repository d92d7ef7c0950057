#include "k8sclient/manifests/manifest.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/yaml_writer.h"
#include "tests/support/client.h"

namespace rollscale::k8s {
namespace {

using ::testing::HasSubstr;

std::string sizesIn(const std::string& text) {
  std::string found;
  try {
    Manifest("file", text).forEachObject([&](const Manifest::Object& object) {
      found += object.kind + std::to_string(object.fields["spec"]["size"].integer().value_or(0)) + " ";
    });
  } catch (const InputError& error) {
    return error.what();
  }
  return found;
}

std::string asUtf16(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char each : ascii) wide += {each, '\0'};
  return wide;
}

TEST(Manifests, ReadTheSameHoweverTheyWereSaved) {
  const std::string plain = "kind: A\nspec:\n  size: 1\n---\nkind: B\nspec:\n  size: 1\n";
  for (const std::string& text : std::vector<std::string>{
           plain, "\xEF\xBB\xBF" + plain, asUtf16(plain),
           "---\r\n# note\r\n---\r\nkind: A # why\r\nspec: {size: 1.0}\r\n---\r\nkind: B\r\nspec: {size: "
           "0x1}\r\n---\r\n",
           "kind: List\nitems:\n- &a {kind: A, spec: {size: 1}}\n- {kind: B, <<: *a}",
           "kind: AList\nitems: [{spec: {size: 1}}]\n---\n[{kind: B, spec: {size: 1}}]",
           "{\n\t\"kind\": \"A\",  # a comment\n\t\"spec\": {\"size\": "
           "1}\n}\n---\n{\"kind\":\"B\",\"spec\":{\"size\":1}}",
           R"({"kind":"A","spec":{"size":1},"note":"\ud83d\ude00"} {"kind":"B","spec":{"size":1}})"
           "\n"}) {
    EXPECT_EQ(sizesIn(text), "A1 B1 ") << text;
  }
}

TEST(Manifests, FaultsNameFileLineFieldAndCause) {
  EXPECT_EQ(sizesIn("kind: A\n---\nkind: List\nitems:\n- kind: B\n  spec:\n    size: many\n"),
            "file:7: items[0].spec.size: expected a whole number from 0 to 2147483647, found \"many\"");
  EXPECT_THAT(sizesIn("kind: A\nspec: {}\nkind: B\n"), HasSubstr("file:3: kind: is given twice"));
  EXPECT_THAT(sizesIn(R"({"kind":"A","kind":"B"})"), HasSubstr("given twice"));
  EXPECT_THAT(sizesIn("kind: A\nspec: \"open\n"), HasSubstr("quoted scalar from line 2"));
  EXPECT_THAT(sizesIn("kind: A\n# caf\xE9\n"), HasSubstr("file:2: "));
  EXPECT_THAT(sizesIn("kind: A\nspec: {{ .Values.spec }}\n"), HasSubstr("unrendered template"));
  EXPECT_THAT(sizesIn("kind: A\nspec:\n\tsize: 1\n"), HasSubstr("indented with tabs"));
  EXPECT_THAT(sizesIn("```yaml\nkind: A\n```\n"), HasSubstr("Markdown fence"));
  EXPECT_THAT(sizesIn("spec: {}\n"), HasSubstr("file:1: kind: is required"));
}

TEST(Manifests, InputPastALimitIsRefused) {
  std::string laughs = "a0: &a0 [x, x]\n";
  std::string deep = "a0: &a0 []\n";
  for (int level = 1; level < 200; ++level) {
    laughs += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [*a" +
              std::to_string(level - 1) + ", *a" + std::to_string(level - 1) + "]\n";
    deep += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [*a" +
            std::to_string(level - 1) + "]\n";
  }
  EXPECT_THAT(sizesIn(laughs), HasSubstr("aliases expand past the limit"));
  EXPECT_THAT(sizesIn(deep), HasSubstr("nested deeper than the limit"));
  EXPECT_THAT(sizesIn(std::string(100000, '[')), HasSubstr("nested deeper than the limit"));
  EXPECT_THAT(sizesIn("a: &a [*a]"), HasSubstr("has no anchor before it"));
}

TEST(YamlOutput, ReadsBackAsTheSameValue) {
  const boost::json::value value = testing::yaml(
      R"({a: ["yes", "1", "1e3", "", "null", "a: b", "two\nlines", "2025-01-02", "500m", "é"], b: [1, 0.05, true, null, {}, []]})");
  EXPECT_EQ(testing::yaml(formatYaml(value)), value) << formatYaml(value);
}

}  // namespace
}  // namespace rollscale::k8s
