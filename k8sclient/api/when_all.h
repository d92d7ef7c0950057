#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace rollscale::k8s {

// Waits for several replies. Hand each request a slot(), then call then(). The replies come in slot order.
template <typename Reply>
class WhenAll {
 public:
  using Done = std::function<void(std::vector<Reply>)>;

  // It must be called once, and may be called at once.
  std::function<void(Reply)> slot() {
    ++state_->outstanding;
    state_->replies.emplace_back();
    return [state = state_, index = state_->replies.size() - 1](Reply reply) {
      state->replies[index] = std::move(reply);
      state->arrive();
    };
  }

  // `done` runs before this returns if no reply is outstanding.
  void then(Done done) {
    state_->done = std::move(done);
    state_->arrive();
  }

 private:
  struct State {
    std::vector<Reply> replies;
    Done done;
    std::size_t outstanding = 1;  // then() counts as one

    void arrive() {
      if (--outstanding == 0) done(std::move(replies));
    }
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace rollscale::k8s
