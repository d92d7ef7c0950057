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

}  // namespace

void parseEveryWay(std::string_view bytes) {
  const std::string text(bytes);
  if (const auto quantity = k8s::Quantity::parse(bytes))
    k8s::formatQuantity(quantity->milli(), k8s::Notation::Binary);
  if (const auto time = k8s::parseTime(bytes)) k8s::formatTime(*time);
  k8s::parseDuration(bytes);
  parseAsWatch(bytes);
  tolerateRefusal([&] { sim::parseLoadSeries("load", text, ""); });
  tolerateRefusal([&] {
    const k8s::Selector selector = k8s::Selector::parse(bytes);
    if (k8s::Selector::parse(selector.text()) != selector)
      throw std::logic_error("a selector does not read back");
  });
  std::vector<k8s::Manifest> files;
  tolerateRefusal([&] { files.emplace_back("file", text); });
  if (files.empty()) return;
  tolerateRefusal(
      [&] { cli::inspectFiles(files, {}, {}, k8s::parseTime("2027-01-02T10:55:14Z").value_or(Time{})); });
  for (const auto convert : {cli::toAutoscalers, cli::toHpas}) {
    tolerateRefusal([&] {
      for (const boost::json::value& object : convert(files).objects) k8s::formatYaml(object);
    });
  }
}

}  // namespace rollscale::testing
