#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <boost/json/value.hpp>

#include "k8sclient/api/dispatcher.h"
#include "k8sclient/objects/field.h"
#include "k8sclient/transport/http_api.h"
#include "tests/support/process.h"

namespace rollscale::testing {

boost::json::value yaml(const std::string& text);
// The value at a JSON pointer as text, or empty.
std::string at(const boost::json::value& object, const std::string& pointer);
// The collection that an object belongs in, by its apiVersion, kind and namespace.
std::string collectionOf(const boost::json::value& object);

// Requests that wait for their answers. One thread may use it.
class Client {
 public:
  // It writes as kubectl, so that it is taken for a person and not for a controller.
  explicit Client(const k8s::Config& config, const std::string& agent = "kubectl-tests");

  k8s::Response send(k8s::Request request);
  std::vector<k8s::Response> sendAll(const std::vector<k8s::Request>& requests);
  // These throw unless the request succeeds.
  boost::json::value call(const k8s::Request& request);
  boost::json::value get(const std::string& path) { return call({.path = path}); }
  boost::json::value create(const boost::json::value& object);
  boost::json::value patch(const std::string& path, const std::string& yamlText);
  void remove(const std::string& path) { call({.method = k8s::Method::Delete, .path = path}); }

  k8s::EventLoop loop;
  k8s::HttpApi http;
  k8s::Dispatcher api;
};

k8s::Request creation(const boost::json::value& object);
k8s::Request patching(const std::string& path, const std::string& yamlText);
// One GET over plain HTTP.
k8s::Response fetch(const std::string& address, const std::string& path);

// A client on a thread of its own. `start` runs there, and what it returns lives until this is destroyed.
class Background {
 public:
  Background(const k8s::Config& config, const std::function<std::shared_ptr<void>(Client&)>& start);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

 private:
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace rollscale::testing
