#pragma once

#include <optional>
#include <random>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include "k8sclient/transport/event_loop.h"

namespace rollscale::k8s {

struct EventLoop::Context {
  boost::asio::io_context io{1};
  std::optional<boost::asio::signal_set> signals;
  std::minstd_rand random{std::random_device()()};
};

}  // namespace rollscale::k8s
