#include "tests/support/client.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/api/resource.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "simulator/server/route.h"

namespace rollscale::testing {

boost::json::value yaml(const std::string& text) {
  return boost::json::value(k8s::parseYaml(text).at(0), {});
}

std::string at(const boost::json::value& object, const std::string& pointer) {
  boost::system::error_code absent;
  const boost::json::value* found = object.find_pointer(pointer, absent);
  if (!found || found->is_null()) return {};
  return found->is_string() ? std::string(found->get_string()) : boost::json::serialize(*found);
}

std::string collectionOf(const boost::json::value& object) {
  return k8s::Resource{.apiVersion = at(object, "/apiVersion"), .plural = sim::pluralOf(at(object, "/kind"))}
      .collection(at(object, "/metadata/namespace"));
}

Client::Client(const k8s::Config& config, const std::string& agent)
    : http(loop, config, agent), api(http, loop) {}

std::vector<k8s::Response> Client::sendAll(const std::vector<k8s::Request>& requests) {
  std::vector<k8s::Response> responses(requests.size());
  std::size_t outstanding = requests.size();
  for (std::size_t index = 0; index < requests.size(); ++index) {
    k8s::Request request = requests[index];
    if (requests.size() > 1) request.timeout = std::chrono::hours(1);
    api.send(std::move(request), [&, index](k8s::Response response) {
      responses[index] = std::move(response);
      if (requests.size() > 1 && responses[index].ok()) responses[index].body = std::string();
      --outstanding;
    });
  }
  loop.runUntil([&] { return outstanding == 0; });
  return responses;
}

k8s::Response Client::send(k8s::Request request) {
  return sendAll({std::move(request)})[0];
}

boost::json::value Client::call(const k8s::Request& request) {
  const k8s::Response response = send(request);
  if (!response.ok()) throw std::runtime_error(request.path + ": " + response.problem());
  return boost::json::parse(response.body, {}, {.max_depth = 100});
}

boost::json::value Client::create(const boost::json::value& object) {
  return call(creation(object));
}

boost::json::value Client::patch(const std::string& path, const std::string& yamlText) {
  return call(patching(path, yamlText));
}

k8s::Request creation(const boost::json::value& object) {
  return {.method = k8s::Method::Post, .path = collectionOf(object), .body = boost::json::serialize(object)};
}

k8s::Request patching(const std::string& path, const std::string& yamlText) {
  return {.method = k8s::Method::Patch, .path = path, .body = boost::json::serialize(yaml(yamlText))};
}

k8s::Response fetch(const std::string& address, const std::string& path) {
  return Client({.server = k8s::parseEndpoint(address, "address", false)}).send({.path = path});
}

Background::Background(const k8s::Config& config, const std::function<std::shared_ptr<void>(Client&)>& start)
    : thread_([this, config, start] {
        Client client(config);
        const std::shared_ptr<void> state = start(client);
        while (!stopping_) {
          bool woken = false;
          const k8s::Handle wake = client.loop.after(Duration(50), [&] { woken = true; });
          client.loop.runUntil([&] { return woken; });
        }
      }) {}

Background::~Background() {
  stopping_ = true;
  thread_.join();
}

}  // namespace rollscale::testing
