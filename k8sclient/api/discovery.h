#pragma once

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "k8sclient/api/api.h"
#include "k8sclient/api/resource.h"

namespace rollscale::k8s {

struct GroupKind {
  std::string group;
  std::string kind;  // empty to ask only for the group's preferred version
  auto operator<=>(const GroupKind&) const = default;
};

struct Discovered {
  std::optional<Resource> resource;
  bool scalable = false;
  std::string problem;  // why there is no resource
};

// Finds where kinds are served, one group at a time, so that a broken group holds up no other.
class Discovery {
 public:
  Discovery(Api& api, Clock& clock, std::function<void()> onLearned)
      : api_(api), clock_(clock), onLearned_(std::move(onLearned)) {}

  // Null until the first answer, which `onLearned` announces. Old answers are refreshed in the background.
  const Discovered* find(const GroupKind& wanted);

 private:
  struct Entry {
    std::optional<Discovered> answer;
    Duration expires{};
    bool asking = false;
  };

  void askVersions(const GroupKind& wanted);
  void search(const GroupKind& wanted, std::vector<std::string> apiVersions);
  void get(const GroupKind& wanted, std::string path, std::function<void(const Field&)> read);
  void settle(const GroupKind& wanted, Discovered answer);

  Api& api_;
  Clock& clock_;
  std::function<void()> onLearned_;
  std::map<GroupKind, Entry> entries_;
};

}  // namespace rollscale::k8s
