#pragma once

#include <deque>
#include <string>

#include "cli/commands.h"
#include "k8sclient/transport/http_api.h"
#include "reconciler/autoscaler/fleet.h"

namespace rollscale::cli {

// The connections that the flags ask for.
class Session {
 public:
  explicit Session(const CommonFlags& flags);

  k8s::Api& api() { return apis_.front(); }
  // Sends one request and waits for it.
  k8s::Response send(k8s::Request request);
  // The same, but throws unless it succeeds.
  k8s::Response call(k8s::Request request);

  k8s::EventLoop loop;
  MemberClusters members;
  PrometheusServers servers;
  std::string ownNamespace;  // the context's, or the pod's
  std::string ns;            // -n, else the above, or empty with -A

 private:
  std::deque<k8s::HttpApi> apis_;
};

// kubectl accepts rollout/web as well as web.
std::string withoutKind(const std::string& name);

}  // namespace rollscale::cli
