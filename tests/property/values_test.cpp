#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "k8sclient/cache/line_splitter.h"
#include "k8sclient/objects/quantity.h"
#include "k8sclient/transport/response_parser.h"
#include "reconciler/metrics/batching.h"
#include "tests/property/draw.h"

namespace rollscale::testing {
namespace {

RC_GTEST_PROP(Quantities, ParseExactly, ()) {
  const Count nano = draw(0, 999'999'999'999'999'999);
  const Count milli = divideRoundingUp(nano, 1'000'000);
  for (const std::string& text : {fmt::format("{}n", nano), fmt::format("{}e-9", nano),
                                  fmt::format("{}.{:09}", nano / 1'000'000'000, nano % 1'000'000'000),
                                  fmt::format("0.{:018}G", nano)}) {
    RC_ASSERT(k8s::Quantity::parse(text).value().milli() == milli);
  }
  const Count bytes = draw(0, 1'000'000) << draw(0, 30);
  RC_ASSERT(k8s::Quantity::parse(formatQuantity(bytes * 1000, k8s::Notation::Binary)).value().milli() ==
            bytes * 1000);
}

RC_GTEST_PROP(Watches, YieldTheSameEventsWhereverTheStreamIsCut, ()) {
  const auto events = *rc::gen::container<std::vector<std::string>>(
      rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('0', 'z'))));
  std::string body;
  for (const std::string& event : events) body += event + "\n";
  std::string wire = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (std::size_t start = 0; start < body.size();) {
    const std::string chunk = body.substr(start, static_cast<std::size_t>(draw(1, 90)));
    wire += fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk);
    start += chunk.size();
  }
  wire += "0\r\n\r\n";

  std::vector<std::string> received;
  k8s::LineSplitter lines;
  k8s::ResponseParser parser(
      [&](std::string_view bytes) {
        lines.feed(bytes, [&](std::string_view line) { return !received.emplace_back(line).empty(); });
      },
      false);
  for (std::size_t start = 0; start < wire.size();) {
    const std::string piece = wire.substr(start, static_cast<std::size_t>(draw(1, 60)));
    RC_ASSERT(parser.feed(piece).empty());
    start += piece.size();
  }
  RC_ASSERT(parser.done());
  RC_ASSERT(received == events);
}

RC_GTEST_PROP(Batches, CoverEachQueryOnce, (bool mayCross)) {
  std::vector<PodQuery> queries(static_cast<std::size_t>(draw(1, 150)));
  std::vector<k8s::Labels> pods;
  for (PodQuery& query : queries) {
    const k8s::Labels& labels =
        pods.emplace_back(k8s::Labels{{draw(0, 5) == 0 ? "name" : "app", std::to_string(draw(0, 80))}});
    query = {.ns = std::to_string(draw(0, 40)),
             .selector = k8s::Selector::parse(draw(0, 9) == 0 ? labels[0].first
                                                              : labels[0].first + "=" + labels[0].second)};
  }
  std::vector<int> served(queries.size());
  for (const Batch& batch : batchQueries(queries, mayCross)) {
    for (const std::size_t index : batch.serves) {
      ++served[index];
      RC_ASSERT(batch.query.selector.matches(pods[index]));
      RC_ASSERT(batch.query.ns == queries[index].ns || (mayCross && batch.query.ns.empty()));
    }
  }
  RC_ASSERT(served == std::vector<int>(queries.size(), 1));
}

}  // namespace
}  // namespace rollscale::testing
