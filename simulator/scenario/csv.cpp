#include "simulator/scenario/csv.h"

#include <algorithm>
#include <csv.h>
#include <memory>

#include <boost/algorithm/string/trim.hpp>

namespace rollscale::sim {
namespace {

// Collects what libcsv calls back with. Nothing may be thrown through its C code, so rows are visited later.
struct Collector {
  std::vector<CsvRow> rows;
  CsvRow row{.line = 1};
  std::size_t line = 1;
  int lastEnding = 0;

  static void onCell(void* bytes, std::size_t size, void* self) {
    auto& [rows, row, line, lastEnding] = *static_cast<Collector*>(self);
    const std::string cell(size > 0 ? static_cast<const char*>(bytes) : "", size);
    line += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    row.cells.push_back(boost::trim_copy(cell));
    lastEnding = 0;
  }

  static void onEnding(int ending, void* self) {
    auto& [rows, row, line, lastEnding] = *static_cast<Collector*>(self);
    if (std::exchange(lastEnding, ending) != '\r' || ending != '\n') ++line;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
    row = {.line = line};
  }
};

}  // namespace

void forEachRow(std::string_view text, char separator, const std::function<bool(const CsvRow&)>& visit) {
  constexpr std::size_t kBlock = 65536;
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser, std::max(kBlock, text.size() / 16));
  Collector collector;
  for (bool more = true; more;) {
    const std::string_view block = text.substr(0, kBlock);
    text.remove_prefix(block.size());
    csv_parse(&parser, block.data(), block.size(), Collector::onCell, Collector::onEnding, &collector);
    if (text.empty()) csv_fini(&parser, Collector::onCell, Collector::onEnding, &collector);
    more = std::ranges::all_of(std::exchange(collector.rows, {}), visit) && !text.empty();
  }
}

}  // namespace rollscale::sim
