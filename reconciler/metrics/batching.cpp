#include "reconciler/metrics/batching.h"

#include <algorithm>
#include <map>

#include "reconciler/names.h"

namespace rollscale {
namespace {

constexpr Duration kGatherTime = std::chrono::milliseconds(5);
// Keeps a URL under 4 KiB, and a reply to a few hundred kilobytes.
constexpr std::size_t kValuesPerBatch = 50;
// Below this many, a request for each namespace costs less than sifting other namespaces' pods.
constexpr std::size_t kFewNamespaces = 25;

using QueriesByValues = std::map<std::vector<std::string>, std::vector<std::size_t>>;

const k8s::Requirement* sharedLabel(const k8s::Selector& selector) {
  const auto found = std::ranges::find_if(selector.requirements(), [](const k8s::Requirement& each) {
    return each.test == k8s::Requirement::Operator::In && each.values.size() <= kValuesPerBatch / 5 &&
           each.key != names::kHashLabel;
  });
  return found == selector.requirements().end() ? nullptr : &*found;
}

void appendBatches(const std::string& ns, const std::string& label, const QueriesByValues& byValue,
                   std::vector<Batch>& batches) {
  for (auto next = byValue.begin(); next != byValue.end();) {
    Batch& batch = batches.emplace_back(Batch{.query = {.ns = ns}});
    k8s::Requirement anyOf{.key = label};
    for (; next != byValue.end() && anyOf.values.size() < kValuesPerBatch; ++next) {
      anyOf.values.insert(anyOf.values.end(), next->first.begin(), next->first.end());
      batch.serves.insert(batch.serves.end(), next->second.begin(), next->second.end());
    }
    batch.query.selector.add(std::move(anyOf));
  }
}

}  // namespace

std::vector<Batch> batchQueries(const std::vector<PodQuery>& queries, bool mayCrossNamespaces) {
  if (queries.size() == 1) return {{.query = queries[0], .serves = {0}}};
  std::vector<Batch> batches;
  std::map<std::string, std::map<std::string, QueriesByValues>> byLabelAndNamespace;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    if (const k8s::Requirement* label = sharedLabel(queries[index].selector)) {
      byLabelAndNamespace[label->key][queries[index].ns][label->values].push_back(index);
    } else {
      batches.push_back({.query = queries[index], .serves = {index}});
    }
  }
  for (const auto& [label, byNamespace] : byLabelAndNamespace) {
    const bool crossing = mayCrossNamespaces && byNamespace.size() > kFewNamespaces;
    QueriesByValues scattered;
    for (const auto& [ns, byValue] : byNamespace) {
      if (!crossing || byValue.size() >= kValuesPerBatch / 2) {
        appendBatches(ns, label, byValue, batches);
        continue;
      }
      for (const auto& [value, served] : byValue)
        scattered[value].insert(scattered[value].end(), served.begin(), served.end());
    }
    appendBatches({}, label, scattered, batches);
  }
  for (Batch& batch : batches) {
    const PodQuery& first = queries[batch.serves[0]];
    const auto isSame = [&](std::size_t index) {
      return queries[index].ns == first.ns && queries[index].selector == first.selector;
    };
    if (std::ranges::all_of(batch.serves, isSame)) batch.query = first;
  }
  return batches;
}

void QueryBatcher::ask(const PodQuery& pods, OnAnswer done) {
  queries_.push_back(pods);
  askers_.push_back(std::move(done));
  if (!flush_) flush_ = clock_.after(kGatherTime, [this] { flush(); });
}

void QueryBatcher::flush() {
  std::vector<PodQuery> queries = std::exchange(queries_, {});
  std::vector<OnAnswer> askers = std::exchange(askers_, {});
  for (const Batch& batch : batchQueries(queries, source_.mayCrossNamespaces)) {
    std::vector<std::pair<PodQuery, OnAnswer>> served;
    served.reserve(batch.serves.size());
    for (const std::size_t index : batch.serves)
      served.emplace_back(std::move(queries[index]), std::move(askers[index]));
    source_.fetch(batch.query, [source = source_, asked = batch.query,
                                served = std::move(served)](const AnswerPointer& answer) {
      for (const auto& [own, asker] : served) {
        if (own.selector == asked.selector || source.answers(*answer, own)) {
          asker(answer);
        } else {
          source.fetch(own, asker);
        }
      }
    });
  }
  flush_.reset();
}

}  // namespace rollscale
