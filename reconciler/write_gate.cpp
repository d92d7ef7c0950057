#include "reconciler/write_gate.h"

namespace rollscale {

k8s::OnResponse WriteGate::counted(k8s::Method method, k8s::OnResponse done) {
  return [this, method, done = std::move(done)](k8s::Response response) {
    ++counts_[{method, response.status}];
    done(std::move(response));
  };
}

void WriteGate::send(k8s::Request request, k8s::OnResponse done) {
  const k8s::Method method = request.method;
  if (method == k8s::Method::Get || open_()) {
    server_.send(std::move(request), counted(method, std::move(done)));
    return;
  }
  // A request with no time left is never sent, and fails in its turn like any other.
  server_.send({.timeout = {}}, [done = std::move(done)](const k8s::Response&) {
    done({.body = "this instance may not write", .unsent = true});
  });
}

k8s::Handle WriteGate::stream(k8s::Request request, k8s::OnData data, k8s::OnResponse done) {
  return server_.stream(std::move(request), std::move(data), counted(k8s::Method::Get, std::move(done)));
}

}  // namespace rollscale
