#include "k8sclient/api/discovery.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "k8sclient/objects/parsed_json.h"

namespace rollscale::k8s {
namespace {

constexpr Duration kKeepFound = std::chrono::minutes(10);
constexpr Duration kKeepMissing = std::chrono::seconds(10);

Discovered findKind(const Field& list, const std::string& apiVersion, const std::string& kind) {
  Discovered answer;
  const std::vector<Field> resources = list["resources"].items();
  for (const Field& resource : resources) {
    const std::string name = resource["name"].text();
    // Kubernetes knows each kind in lower case too.
    const std::string proper = resource["kind"].text();
    if ((proper == kind || boost::to_lower_copy(proper) == kind) && name.find('/') == std::string::npos) {
      answer.resource = {.apiVersion = apiVersion, .plural = name};
    }
  }
  for (const Field& resource : resources) {
    answer.scalable |= answer.resource && resource["name"].text() == answer.resource->plural + "/scale";
  }
  return answer;
}

}  // namespace

const Discovered* Discovery::find(const GroupKind& wanted) {
  Entry& entry = entries_[wanted];
  if (!entry.asking && (!entry.answer || entry.expires <= clock_.uptime())) {
    entry.asking = true;
    askVersions(wanted);
  }
  return entry.answer ? &*entry.answer : nullptr;
}

void Discovery::askVersions(const GroupKind& wanted) {
  if (wanted.group.empty()) {
    search(wanted, {"v1"});
    return;
  }
  get(wanted, "/apis/" + escape(wanted.group), [this, wanted](const Field& group) {
    std::vector<std::string> versions{group["preferredVersion"]["groupVersion"].required().text()};
    for (const Field& version : group["versions"].items()) {
      if (version["groupVersion"].text() != versions[0]) versions.push_back(version["groupVersion"].text());
    }
    if (wanted.kind.empty()) {
      settle(wanted, {.resource = Resource{.apiVersion = versions[0]}});
    } else {
      search(wanted, std::move(versions));
    }
  });
}

void Discovery::search(const GroupKind& wanted, std::vector<std::string> apiVersions) {
  if (apiVersions.empty()) {
    settle(wanted,
           {.problem = "the cluster has no kind " + wanted.kind + " in group \"" + wanted.group + "\""});
    return;
  }
  const std::string path = apiPath(apiVersions[0]);
  get(wanted, path, [this, wanted, apiVersions = std::move(apiVersions)](const Field& list) {
    Discovered answer = findKind(list, apiVersions[0], wanted.kind);
    if (answer.resource) {
      settle(wanted, std::move(answer));
    } else {
      search(wanted, {apiVersions.begin() + 1, apiVersions.end()});
    }
  });
}

void Discovery::get(const GroupKind& wanted, std::string path, std::function<void(const Field&)> read) {
  api_.send(
      {.path = std::move(path), .lane = "discovery " + wanted.group, .timeout = std::chrono::seconds(10)},
      [this, wanted, read = std::move(read)](const Response& response) {
        if (response.notFound()) {
          settle(wanted, {.problem = "the cluster has no API group \"" + wanted.group + "\""});
          return;
        }
        try {
          if (!response.ok()) throw InputError(response.problem());
          read(ParsedJson(response.body).root());
        } catch (const InputError& error) {
          // A passing failure does not undo what was known.
          settle(wanted, entries_[wanted].answer.value_or(Discovered{.problem = error.what()}));
        }
      });
}

void Discovery::settle(const GroupKind& wanted, Discovered answer) {
  Entry& entry = entries_[wanted];
  const bool news = !entry.answer || entry.answer->resource.has_value() != answer.resource.has_value();
  entry.expires = clock_.uptime() + (answer.resource ? kKeepFound : kKeepMissing);
  entry.answer = std::move(answer);
  entry.asking = false;
  if (news) onLearned_();
}

}  // namespace rollscale::k8s
