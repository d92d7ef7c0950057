#include "reconciler/pod_index.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

namespace rollscale {
namespace {

std::size_t postingKey(const std::string& ns, const std::string& label = {}, const std::string& value = {}) {
  return std::hash<std::string>()(ns + ' ' + label + ' ' + value);
}

}  // namespace

PodIndex::PodIndex(k8s::Store<PodRecord>& pods) {
  // Adding first keeps a group alive when its only pod is updated.
  pods.observe([this](const PodRecord* before, const PodRecord* after) {
    if (after) add(*after);
    if (before) remove(*before);
  });
}

std::vector<std::size_t> PodIndex::postingKeys(const PodRecord& pod) {
  std::vector<std::size_t> keys{postingKey(*pod.meta.ns)};
  for (const auto& [label, value] : *pod.labels) keys.push_back(postingKey(*pod.meta.ns, label, value));
  return keys;
}

void PodIndex::add(const PodRecord& pod) {
  Group& group = groups_[{&*pod.meta.ns, &*pod.labels}];
  group.push_back(&pod);
  if (group.size() > 1) return;
  for (const std::size_t key : postingKeys(pod)) postings_[key].push_back(&group);
}

void PodIndex::remove(const PodRecord& pod) {
  const auto group = groups_.find({&*pod.meta.ns, &*pod.labels});
  std::erase(group->second, &pod);
  if (!group->second.empty()) return;
  for (const std::size_t key : postingKeys(pod)) {
    std::erase(postings_[key], &group->second);
    if (postings_[key].empty()) postings_.erase(key);
  }
  groups_.erase(group);
}

std::vector<const PodRecord*> PodIndex::select(const std::string& ns, const k8s::Selector& selector) const {
  const auto posted = [&](std::size_t key) {
    const auto found = postings_.find(key);
    return found == postings_.end() ? std::span<const Group* const>() : found->second;
  };
  // The postings of the requirement that leaves the fewest groups.
  std::vector candidates{posted(postingKey(ns))};
  std::size_t fewest = candidates[0].size();
  for (const k8s::Requirement& requirement : selector.requirements()) {
    if (requirement.test != k8s::Requirement::Operator::In) continue;
    std::vector<std::span<const Group* const>> narrower;
    std::size_t groups = 0;
    for (const std::string& value : requirement.values)
      groups += narrower.emplace_back(posted(postingKey(ns, requirement.key, value))).size();
    if (groups < std::exchange(fewest, std::min(fewest, groups))) candidates = std::move(narrower);
  }
  std::vector<const PodRecord*> pods;
  for (const Group* group : candidates | std::views::join) {
    const PodRecord& first = *group->front();
    if (*first.meta.ns == ns && selector.matches(*first.labels))
      pods.insert(pods.end(), group->begin(), group->end());
  }
  std::ranges::sort(pods, {}, [](const PodRecord* pod) -> const std::string& { return pod->meta.name; });
  // A value may be listed twice.
  pods.erase(std::ranges::unique(pods).begin(), pods.end());
  return pods;
}

}  // namespace rollscale
