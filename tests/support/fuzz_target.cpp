#include "tests/support/fuzz_target.h"

#include "cli/convert/conversion.h"
#include "cli/explain/inspection.h"
#include "k8sclient/line_splitter.h"
#include "k8sclient/timestamp.h"
#include "k8sclient/transport/response_parser.h"
#include "k8sclient/yaml_writer.h"
#include "simulator/scenario/load_series.h"

namespace rollscale::testing {
namespace {

void tolerateRefusal(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const k8s::InputError&) {
    return;
  }
}

void parseAsWatch(std::string_view bytes) {
  k8s::LineSplitter lines;
  const auto decode = [](std::string_view line) {
    tolerateRefusal([&] { decodeRollout(k8s::ParsedJson(line)["object"]); });
    return true;
  };
  k8s::ResponseParser reply([&](std::string_view body) { lines.feed(body, decode); }, false);
  if (reply.feed(bytes.substr(0, bytes.size() / 2)).empty() && !reply.done())
    std::ignore = reply.feed(bytes.substr(bytes.size() / 2));
}

void parseAsQuantityOrTime(std::string_view bytes) {
  if (const auto quantity = k8s::Quantity::parse(bytes))
    k8s::formatQuantity(quantity->milli(), k8s::Notation::Binary);
  if (const auto time = k8s::parseTime(bytes)) k8s::formatTime(*time);
  k8s::parseDuration(bytes);
}

void parseAsSelector(std::string_view bytes) {
  tolerateRefusal([&] {
    const k8s::Selector selector = k8s::Selector::parse(bytes);
    if (k8s::Selector::parse(selector.text()) != selector)
      throw std::logic_error("a selector does not read back");
  });
}

void parseAsLoadSeries(std::string_view bytes) {
  tolerateRefusal([&] { sim::parseLoadSeries("load", std::string(bytes), ""); });
}

void parseAsManifest(std::string_view bytes) {
  tolerateRefusal([&] {
    k8s::Manifest("file", std::string(bytes)).forEachObject([](const k8s::Manifest::Object& object) {
      k8s::formatYaml(object.fields.json());
    });
  });
}

void explainAndConvert(std::string_view bytes) {
  std::vector<k8s::Manifest> files;
  tolerateRefusal([&] { files.emplace_back("file", std::string(bytes)); });
  if (files.empty()) return;
  tolerateRefusal(
      [&] { cli::inspectFiles(files, {}, {}, k8s::parseTime("2027-01-02T10:55:14Z").value_or(Time{})); });
  for (const auto convert : {cli::toAutoscalers, cli::toHpas}) {
    tolerateRefusal([&] {
      for (const boost::json::value& object : convert(files).objects) k8s::formatYaml(object);
    });
  }
}

}  // namespace

const std::map<std::string_view, FuzzTarget>& fuzzTargets() {
  static const std::map<std::string_view, FuzzTarget> kTargets{
      {"quantity", parseAsQuantityOrTime}, {"selector", parseAsSelector},
      {"csv", parseAsLoadSeries},          {"watch", parseAsWatch},
      {"manifest", parseAsManifest},       {"decoders", explainAndConvert}};
  return kTargets;
}

}  // namespace rollscale::testing
