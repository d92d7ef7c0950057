#include "reconciler/history/pages.h"

#include <algorithm>
#include <zlib.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/auth/base64.h"
#include "k8sclient/log.h"
#include "k8sclient/objects/enums.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale {
namespace {

constexpr std::size_t kLongestText = 600;
constexpr std::size_t kMaxUnpackedBytes = std::size_t{64} << 10U;

Bytef* bytesOf(std::string& text) {
  return reinterpret_cast<Bytef*>(text.data());
}

std::string pack(std::string lines) {
  std::string bytes(compressBound(lines.size()), '\0');
  uLongf size = bytes.size();
  if (compress(bytesOf(bytes), &size, bytesOf(lines), lines.size()) != Z_OK) throw std::bad_alloc();
  return k8s::encodeBase64({bytes.data(), size});
}

std::optional<std::string> unpack(const std::string& packed) {
  std::string bytes = k8s::decodeBase64(packed).value_or("");
  std::string lines(kMaxUnpackedBytes, '\0');
  uLongf size = lines.size();
  if (uncompress(bytesOf(lines), &size, bytesOf(bytes), bytes.size()) != Z_OK) return std::nullopt;
  lines.resize(size);
  return lines;
}

std::string encodeLine(const HistoryEntry& entry) {
  const auto orNull = [](std::optional<Count> count) {
    return count ? boost::json::value(std::min(*count, kMaxCount)) : boost::json::value();
  };
  boost::json::array line{std::chrono::floor<std::chrono::seconds>(entry.at).time_since_epoch().count(),
                          k8s::enumName(entry.kind),
                          orNull(entry.from),
                          orNull(entry.replicas),
                          orNull(entry.estimate),
                          k8s::shortened(entry.text, kLongestText),
                          orNull(entry.seen.readyPods),
                          orNull(entry.seen.usage)};
  if (entry.seen.forecast || entry.seen.needed)
    line.insert(line.end(), {orNull(entry.seen.forecast), orNull(entry.seen.needed)});
  return boost::json::serialize(line) + "\n";
}

HistoryEntry decodeLine(std::string_view line) {
  constexpr std::int64_t kLastSecond = 253'402'300'799;
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(line, error, {}, {.allow_invalid_utf8 = true});
  const std::vector<k8s::Field> fields = k8s::Field(value).items();
  if (fields.size() < 8) throw k8s::InputError("it is not an entry");
  return {.at = Time(std::chrono::seconds(fields[0].integer(0, kLastSecond).value_or(0))),
          .kind = k8s::decodeEnum<HistoryEntry::Kind>(fields[1]),
          .from = fields[2].integer(),
          .replicas = fields[3].integer().value_or(0),
          .estimate = fields[4].integer(),
          .text = fields[5].text(),
          .seen = {.readyPods = fields[6].integer(),
                   .usage = fields[7].integer(),
                   .forecast = fields.size() > 9 ? fields[8].integer() : std::nullopt,
                   .needed = fields.size() > 9 ? fields[9].integer() : std::nullopt}};
}

// Returns false if not all of it can be read.
bool readPage(const HistoryPage& page, std::vector<HistoryEntry>& entries) try {
  const std::optional<std::string> lines = unpack(page.packed);
  for (std::size_t start = 0, end = 0; lines && start < lines->size(); start = end + 1) {
    end = std::min(lines->find('\n', start), lines->size());
    entries.push_back(decodeLine(std::string_view(*lines).substr(start, end - start)));
  }
  return lines.has_value();
} catch (const k8s::InputError&) {
  return false;
}

}  // namespace

std::vector<HistoryPage> pagesIn(const k8s::Field& checkpoint) {
  std::vector<HistoryPage> pages;
  for (const auto& [slot, page] : checkpoint["history"].members())
    pages.push_back({.number = page["page"].integer().value_or(0), .packed = page["entries"].text()});
  std::ranges::sort(pages, {}, &HistoryPage::number);
  return pages;
}

void appendEntries(std::span<const HistoryEntry> entries, std::vector<HistoryPage>& pages) {
  if (entries.empty()) return;
  std::optional<std::string> lines = pages.empty() ? std::nullopt : unpack(pages.back().packed);
  for (const HistoryEntry& entry : entries) {
    const std::string line = encodeLine(entry);
    if (lines && lines->append(line).size() <= kMaxUnpackedBytes) {
      if (std::string packed = pack(*lines); packed.size() <= kMaxPageBytes) {
        pages.back().packed = std::move(packed);
        continue;
      }
    }
    lines = line;
    pages.push_back({.number = pages.empty() ? 0 : pages.back().number + 1, .packed = pack(line)});
  }
}

StoredHistory readHistory(const k8s::Field& checkpoint) {
  const std::vector<HistoryPage> pages = pagesIn(checkpoint);
  StoredHistory history{.savedAt = checkpoint["savedAt"].time().value_or(Time()),
                        .olderWereDropped = !pages.empty() && pages[0].number > 0};
  for (const HistoryPage& page : pages) history.damagedPages += readPage(page, history.entries) ? 0 : 1;
  if (!pages.empty())
    history.damagedPages += std::max<Count>(pages.back().number + 1 - pages[0].number - std::ssize(pages), 0);
  return history;
}

StoredHistory readHistory(const k8s::Response& reply, const std::string& autoscalerUid) {
  if (reply.notFound()) return {};
  if (!reply.ok()) throw std::runtime_error(reply.problem());
  const k8s::ParsedJson checkpoint(reply.body);
  return checkpoint["autoscalerUid"].text() == autoscalerUid ? readHistory(checkpoint.root())
                                                             : StoredHistory();
}

}  // namespace rollscale
