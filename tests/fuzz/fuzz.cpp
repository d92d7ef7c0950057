// libFuzzer's entry points. ROLLSCALE_FUZZ names one of fuzzTargets().
#include <random>
#include <vector>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "tests/support/fuzz_target.h"

extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t maxSize);

namespace {

using boost::json::value;

const std::string& targetName() {
  static const std::string kName = rollscale::k8s::environment("ROLLSCALE_FUZZ");
  return kName;
}

void collectValues(value& from, std::vector<value*>& all) {
  all.push_back(&from);
  if (auto* object = from.if_object()) {
    for (auto& member : *object) collectValues(member.value(), all);
  } else if (auto* array = from.if_array()) {
    for (value& item : *array) collectValues(item, all);
  }
}

// Random bytes seldom get past the YAML reader, so the decoders are given valid files with one odd value.
std::string withOneOddValue(std::string_view text, unsigned seed) {
  static const value kOddValues = boost::json::parse(
      R"([null, true, 0, 1, -1, 7, 100, 2147483647, 9223372036854775807, 0.5, 1e308, "", "0", "1n", "-5", "9e18",
          "8Ei", "0%", "100%", "2147483647%", "2147483647", "9999999h", "0001-01-01T00:00:00Z",
          "9999-12-31T23:59:59Z", "a/b", [], [null], [{}], {}, {"a": null}])");
  value documents(boost::json::array_kind);
  for (const value& document : rollscale::k8s::parseYaml(text)) documents.get_array().push_back(document);
  if (documents.get_array().size() == 1) documents = value(documents.at(0));
  std::vector<value*> values;
  collectValues(documents, values);
  std::minstd_rand random(seed);
  const boost::json::array& odd = kOddValues.get_array();
  value replacement = random() % 4 == 0 ? *values[random() % values.size()] : odd[random() % odd.size()];
  *values[random() % values.size()] = std::move(replacement);
  return boost::json::serialize(documents);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
  if (targetName() != "decoders") return LLVMFuzzerMutate(bytes, size, maxSize);
  try {
    return withOneOddValue({bytes, size}, seed).copy(bytes, maxSize);
  } catch (const rollscale::k8s::YamlError&) {
    return size;
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  rollscale::testing::fuzzTargets().at(targetName())({bytes, size});
  return 0;
}
