#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/api/dispatcher.h"
#include "k8sclient/api/events.h"
#include "k8sclient/api/leader_election.h"
#include "k8sclient/cache/cache.h"
#include "simulator/server/link.h"

namespace rollscale::k8s {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// A server whose every answer is given by hand.
struct ScriptedApi final : Api {
  struct Call {
    Request request;
    OnData data;
    OnResponse done;
  };
  void send(Request request, OnResponse done) override {
    calls.push_back({.request = std::move(request), .done = std::move(done)});
  }
  Handle stream(Request request, OnData data, OnResponse done) override {
    calls.push_back({.request = std::move(request), .data = std::move(data), .done = std::move(done)});
    return std::make_unique<Cancellable>();
  }
  [[nodiscard]] const std::string& path() const { return calls.back().request.path; }
  void answer(int status, std::string body = {}) {
    calls.back().done({.status = status, .body = std::move(body)});
  }

  std::deque<Call> calls;
};

struct Thing {
  Meta meta;
};

std::string thing(const std::string& name, int version) {
  return fmt::format(R"({{"metadata":{{"namespace":"n","name":"{}","resourceVersion":"{}"}}}})", name,
                     version);
}

class Watching : public ::testing::Test {
 protected:
  void page(int version, const std::string& items, const std::string& next = "") {
    api.answer(200, fmt::format(R"({{"metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})",
                                version, next, items));
  }
  void event(const std::string& type, const std::string& object) {
    api.calls.back().data(fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object));
  }
  [[nodiscard]] std::string contents() const {
    std::string text;
    for (const auto& record : store.all())
      text += fmt::format("{}{} ", record->meta.name, record->meta.version);
    return text;
  }

  sim::VirtualClock clock{Time{}};
  ScriptedApi api;
  Store<Thing> store;
  Cache<Thing> cache{api,
                     clock,
                     {.resource = {.apiVersion = "v1", .plural = "things"}},
                     store,
                     [](const Field& object) { return Thing{decodeMeta(object)}; },
                     [] {}};
};

TEST_F(Watching, AListIsShownOnlyWhenWholeAndTheWatchResumesFromBookmarks) {
  page(10, thing("a", 3), "x=");
  EXPECT_EQ(contents(), "");
  EXPECT_EQ(api.path(), "/api/v1/things?limit=100&continue=x%3D");
  page(10, thing("b", 4));
  EXPECT_EQ(contents(), "a3 b4 ");
  EXPECT_THAT(api.path(), HasSubstr("watch=true&allowWatchBookmarks=true&resourceVersion=10&"));
  event("MODIFIED", thing("a", 11));
  event("BOOKMARK", R"({"metadata":{"resourceVersion":"20"}})");
  api.calls.back().data(R"({"type":"DELETED","obj)");
  clock.advance(2s);
  api.answer(0, "connection reset");
  EXPECT_FALSE(cache.watcher().live());
  clock.advance(2s);
  EXPECT_THAT(api.path(), HasSubstr("resourceVersion=20&"));
  EXPECT_FALSE(cache.watcher().live()) << "the server has not accepted it yet";
  api.calls.back().data({});
  EXPECT_TRUE(cache.watcher().live());
  event("DELETED", thing("b", 21));
  EXPECT_EQ(contents(), "a11 ");
}

TEST_F(Watching, ARelistAfter410DeletesWhatHasGoneAndStartsAgainIfItsTokenExpires) {
  page(10, thing("a", 3) + "," + thing("b", 4));
  event("ERROR", R"({"code":410,"message":"too old"})");
  clock.advance(1s);
  page(30, thing("stale", 5), "x");
  api.answer(410);
  clock.advance(2s);
  EXPECT_EQ(api.path(), "/api/v1/things?limit=100");
  EXPECT_EQ(contents(), "a3 b4 ");
  page(31, thing("b", 25));
  EXPECT_EQ(contents(), "b25 ");
}

TEST_F(Watching, OurOwnWritesAreNeitherUndoneNorResurrected) {
  page(10, thing("a", 3));
  cache.absorb(ParsedJson(thing("a", 13)).root());
  event("MODIFIED", thing("a", 12));
  EXPECT_EQ(contents(), "a13 ");
  event("DELETED", thing("a", 15));
  cache.absorb(ParsedJson(thing("a", 14)).root());
  EXPECT_EQ(contents(), "");
}

TEST_F(Watching, AStreamThatIsCutAtOnceIsMadeUpForByAList) {
  page(10, "");
  event("ADDED", thing("a", 11));
  api.answer(0, "connection reset");
  clock.advance(1s);
  EXPECT_EQ(api.path(), "/api/v1/things?limit=100");
}

TEST_F(Watching, AnOversizedEventCausesARelist) {
  page(10, "");
  api.calls.back().data(std::string(kMaxEventBytes + 1, ' '));
  EXPECT_THAT(cache.watcher().problem(), HasSubstr("larger than the limit of 8 MiB"));
  clock.advance(1s);
  EXPECT_EQ(api.path(), "/api/v1/things?limit=100");
}

TEST(Dispatching, WaitsOutRetryAfterWhileOthersGoAhead) {
  sim::VirtualClock clock{Time{}};
  ScriptedApi server;
  Dispatcher dispatcher(server, clock);
  int status = 0;
  dispatcher.send({.path = "/namespaces/a/first"},
                  [&](const Response& response) { status = response.status; });
  server.calls[0].done({.status = 429, .retryAfter = 2s});
  dispatcher.send({.path = "/namespaces/b/second"}, [](const Response&) {});
  clock.advance(1999ms);
  ASSERT_EQ(server.calls.size(), 2);
  clock.advance(501ms);
  ASSERT_EQ(server.calls.size(), 3);
  EXPECT_THAT(server.path(), HasSubstr("first"));
  server.answer(200);
  EXPECT_EQ(status, 200);
}

TEST(Dispatching, BoundsWhatIsInFlightHoweverSlowTheServer) {
  sim::VirtualClock clock{Time{}};
  ScriptedApi server;
  Dispatcher dispatcher(server, clock);
  for (int write = 0; write < 500; ++write)
    dispatcher.send({.path = fmt::format("/namespaces/n{}/x", write)}, [](const Response&) {});
  EXPECT_EQ(server.calls.size(), 16);
  clock.advance(20s);
  EXPECT_EQ(server.calls.size(), 96);
}

TEST(Dispatching, HoldsEventsUntilABurstOfWritesIsOver) {
  sim::VirtualClock clock{Time{}};
  ScriptedApi server;
  Dispatcher dispatcher(server, clock);
  for (int write = 0; write < 4; ++write) dispatcher.send({}, [](const Response&) {});
  EventRecorder events(dispatcher, clock, "tests");
  events.record({});
  ASSERT_EQ(server.calls.size(), 4);
  server.calls[0].done({.status = 200});
  EXPECT_THAT(server.path(), HasSubstr("events"));
}

TEST(Dispatching, LetsAFewEventsThroughALongBurst) {
  sim::VirtualClock clock{Time{}};
  ScriptedApi server;
  Dispatcher dispatcher(server, clock);
  for (int write = 0; write < 4; ++write) dispatcher.send({}, [](const Response&) {});
  EventRecorder events(dispatcher, clock, "tests");
  for (int event = 0; event < 5; ++event) events.record({});
  clock.advance(200ms);
  EXPECT_EQ(server.calls.size(), 5);
}

TEST(Dispatching, ALateRequestIsEitherGivenTimeOrKnownNotToHaveLanded) {
  sim::VirtualClock clock{Time{}};
  ScriptedApi server;
  Dispatcher dispatcher(server, clock);
  std::vector<bool> mayHaveLanded;
  for (int write = 0; write < 14; ++write)
    dispatcher.send({.timeout = 10s},
                    [&](const Response& response) { mayHaveLanded.push_back(response.mayHaveLanded()); });
  clock.advance(9999ms);
  server.calls[0].done({});
  EXPECT_EQ(server.calls.at(12).request.timeout, 2s);
  clock.advance(1ms);
  server.calls[1].done({});
  EXPECT_EQ(server.calls.at(13).request.timeout, 0s);
  server.calls[13].done({});
  EXPECT_EQ(mayHaveLanded, (std::vector{true, true, false}));
}

TEST(Leases, ALeaderThatCannotRenewStopsBeforeAnotherStarts) {
  sim::VirtualClock clock{Time{}};
  sim::ApiServer server(clock);
  sim::Link firstLink(server, clock, "first");
  sim::Link secondLink(server, clock, "second");
  const Key lease{.ns = "n", .name = "lock"};
  const LeaderElection first(firstLink, clock, lease, "first", [] {});
  clock.advance(1s);
  LeaderElection second(secondLink, clock, lease, "second", [] {});
  clock.advance(1min);
  ASSERT_TRUE(first.leading());
  firstLink.faults.unreachable = true;
  while (!second.leading()) {
    clock.advance(100ms);
    ASSERT_FALSE(first.leading() && second.leading());
    ASSERT_LT(clock.uptime(), 80s);
  }
  firstLink.faults.unreachable = false;
  clock.advance(5s);
  second.resign([] {});
  clock.advance(1100ms);
  EXPECT_TRUE(first.leading());
  EXPECT_FALSE(second.leading());
}

TEST(Leases, DeletingTheLeaseMakesNoSecondLeader) {
  sim::VirtualClock clock{Time{}};
  sim::ApiServer server(clock);
  sim::Link firstLink(server, clock, "first");
  sim::Link secondLink(server, clock, "second");
  const Key lease{.ns = "n", .name = "lock"};
  const LeaderElection first(firstLink, clock, lease, "first", [] {});
  clock.advance(1s);
  const LeaderElection second(secondLink, clock, lease, "second", [] {});
  for (const bool firstIsCutOff : {false, true}) {
    clock.advance(1min);
    firstLink.faults.unreachable = firstIsCutOff;
    server.store.erase(server.store.find("leases", lease), {});
    for (int tenth = 0; tenth < 200; ++tenth) {
      clock.advance(100ms);
      ASSERT_FALSE(first.leading() && second.leading());
    }
    EXPECT_EQ(second.leading(), firstIsCutOff);
  }
}

}  // namespace
}  // namespace rollscale::k8s
