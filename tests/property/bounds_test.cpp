#include "strategies/bounds/bounds.h"

#include <ctime>
#include <numeric>
#include <set>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/records/overrides_decoder.h"
#include "tests/property/draw.h"
#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

using namespace std::chrono_literals;

std::optional<Count> drawIfAny(Count least, Count most) {
  return draw(0, 2) == 0 ? std::nullopt : std::optional(draw(least, most));
}

struct BoundsCase {
  autoscaling::Policy policy;
  bounds::Overrides overrides;
  std::vector<pools::Pool> pools;
  std::vector<bounds::Signals> signals;  // one for each minute
};

BoundsCase drawBoundsCase() {
  const auto minute = [](Count least) { return Time(std::chrono::minutes(draw(least, least + 12))); };
  BoundsCase drawn{.policy = {.minReplicas = draw(0, 1) * draw(1, 10),
                              .metrics = {{.source = autoscaling::Source::External}}},
                   .overrides = {.idleAfter = std::chrono::minutes(draw(0, 3))}};
  drawn.policy.maxReplicas = draw(std::max<Count>(drawn.policy.minReplicas, 1), 30);
  for (Count left = draw(0, 4); left > 0; --left) {
    const Time from = minute(0);
    const std::optional<Count> least = drawIfAny(0, 50);
    drawn.overrides.schedules.push_back(
        {.when = bounds::Window{.from = from, .until = from + std::chrono::minutes(draw(1, 9))},
         .minReplicas = least,
         .maxReplicas = drawIfAny(std::max<Count>(least.value_or(1), 1), 60)});
  }
  if (const std::optional<Count> least = drawIfAny(0, 70); draw(0, 1) == 1)
    drawn.overrides.pin = {.minReplicas = least,
                           .maxReplicas = drawIfAny(std::max<Count>(least.value_or(1), 1), 80),
                           .until = minute(0)};
  if (draw(0, 1) == 1)
    drawn.overrides.fallback = {.after = std::chrono::minutes(draw(0, 2)), .replicas = draw(1, 40)};
  drawn.pools = {{}};
  if (const Count kind = draw(0, 2); kind == 1) {
    drawn.pools = {{.minReplicas = draw(0, 1), .maxReplicas = draw(5, 20)}, {.maxReplicas = draw(5, 20)}};
  } else if (kind == 2) {
    drawn.overrides.lender = {.least = draw(1, 5), .most = draw(5, 40)};
  }
  for (int step = 0; step < 16; ++step) {
    const Count replicas = draw(0, 1) * draw(1, 80);
    const Count needed = draw(0, 1) * draw(1, 90);
    drawn.signals.push_back({.replicas = replicas,
                             .asleep = replicas == 0 && draw(0, 1) == 1,
                             .metricFailed = draw(0, 2) == 2,
                             .releasing = draw(0, 5) == 5,
                             .hasDemand = needed > 0,
                             .neededToWake = needed});
  }
  return drawn;
}

std::vector<bounds::Bounds> playBounds(const BoundsCase& drawn) {
  std::vector<bounds::Bounds> all;
  all.reserve(drawn.signals.size());
  bounds::Memory memory;
  for (const bounds::Signals& signals : drawn.signals)
    all.push_back(effectiveBounds(drawn.policy, drawn.overrides, drawn.pools, signals, memory,
                                  Time(std::chrono::minutes(all.size()))));
  return all;
}

RC_GTEST_PROP(Bounds, TheMinimumNeverPassesTheMaximum, ()) {
  const BoundsCase drawn = drawBoundsCase();
  const std::vector<bounds::Bounds> all = playBounds(drawn);
  const Count room =
      std::accumulate(drawn.pools.begin(), drawn.pools.end(), Count{0},
                      [](Count sum, const pools::Pool& pool) { return sum + pool.maxReplicas; });
  for (std::size_t step = 0; step < all.size(); ++step) {
    const bounds::Signals& signals = drawn.signals[step];
    RC_ASSERT(all[step].minimum.replicas <= all[step].maximum.replicas);
    RC_ASSERT(all[step].maximum.replicas <= all[step].tolerated);
    RC_ASSERT(all[step].tolerated <= std::min(room, drawn.overrides.lender.most));
    if (signals.hasDemand || signals.releasing || (signals.metricFailed && !signals.asleep))
      RC_ASSERT(all[step].minimum.replicas > 0);
  }
}

RC_GTEST_PROP(Bounds, TheOrderOfSchedulesDoesNotMatter, ()) {
  BoundsCase drawn = drawBoundsCase();
  const std::vector<bounds::Bounds> before = playBounds(drawn);
  std::vector<bounds::Schedule>& schedules = drawn.overrides.schedules;
  for (std::size_t index = 1; index < schedules.size(); ++index)
    std::swap(schedules[index], schedules[static_cast<std::size_t>(draw(0, static_cast<Count>(index)))]);
  const auto figuresOf = [](const bounds::Bounds& bounds) {
    return std::tuple(bounds.minimum.replicas, bounds.maximum.replicas, bounds.tolerated,
                      bounds.next.value_or(bounds::Change()).at);
  };
  RC_ASSERT(std::ranges::equal(before, playBounds(drawn), {}, figuresOf, figuresOf));
}

RC_GTEST_PROP(Bounds, AFallbackLowersNothing, ()) {
  BoundsCase drawn = drawBoundsCase();
  const std::vector<bounds::Bounds> with = playBounds(drawn);
  drawn.overrides.fallback.reset();
  const std::vector<bounds::Bounds> without = playBounds(drawn);
  for (std::size_t step = 0; step < with.size(); ++step) {
    RC_ASSERT(with[step].minimum.replicas >= without[step].minimum.replicas);
    RC_ASSERT(with[step].maximum.replicas >= without[step].maximum.replicas);
  }
}

// A cron line, and the same as a test on the C library's calendar.
struct Line {
  const char* text;
  bool (*matches)(const std::tm&);
};

bool isAt(const std::tm& time, int hour, int minute) {
  return time.tm_hour == hour && time.tm_min == minute;
}

// Walks the wall clock one minute at a time, each only once.
class WallClockOracle {
 public:
  WallClockOracle(Line start, Line end) : start_(start), end_(end) {}

  // `passed` are the minutes that the clock has reached for the first time: one, none, or many after a jump.
  bool isOnAfter(const std::vector<std::tm>& passed) {
    owed_ = std::max(owed_ - 1, 0);
    std::optional<std::size_t> startedAt;
    for (std::size_t index = 0; index < passed.size(); ++index) {
      if (start_.matches(passed[index])) {
        if (!std::exchange(on_, true)) startedAt = index;
      } else if (end_.matches(passed[index]) && std::exchange(on_, false) && startedAt) {
        owed_ = std::max(owed_, static_cast<int>(index - *startedAt));
      }
    }
    return on_ || owed_ > 0;
  }

 private:
  Line start_;
  Line end_;
  bool on_ = false;
  int owed_ = 0;  // minutes left of a window that was skipped altogether
};

std::vector<std::pair<Line, Line>> oracleLines() {
  using T = const std::tm&;
  return {
      {{"30 8 * * mon-fri", [](T t) { return isAt(t, 8, 30) && t.tm_wday >= 1 && t.tm_wday <= 5; }},
       {"0 18 * * *", [](T t) { return isAt(t, 18, 0); }}},
      {{"15 0,2 * * *", [](T t) { return isAt(t, 0, 15) || isAt(t, 2, 15); }},
       {"45 0-2/2 * * *", [](T t) { return isAt(t, 0, 45) || isAt(t, 2, 45); }}},
      {{"0 3 * * *", [](T t) { return isAt(t, 3, 0); }},
       {"30 1,2 * * *", [](T t) { return isAt(t, 1, 30) || isAt(t, 2, 30); }}},
      {{"45 23 1,31 * 6-7",
        [](T t) { return isAt(t, 23, 45) && (t.tm_mday == 1 || t.tm_mday == 31 || t.tm_wday % 6 == 0); }},
       {"45 1,23 ? JAN-oct *", [](T t) { return (isAt(t, 1, 45) || isAt(t, 23, 45)) && t.tm_mon <= 9; }}},
      {{"*/20 * * * *", [](T t) { return t.tm_min % 20 == 0; }},
       {"5/30 * * * *", [](T t) { return t.tm_min % 30 == 5; }}},
  };
}

class EveryMinute : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    setenv("TZ", GetParam(), 1);
    tzset();
  }
  void TearDown() override { unsetenv("TZ"); }

  std::vector<std::tm> minutesPassedAt(std::time_t now) {
    std::tm local{};
    localtime_r(&now, &local);
    offsets.insert(local.tm_gmtoff);
    std::vector<std::tm> passed;
    for (reached_ = reached_ == 0 ? now + local.tm_gmtoff : reached_; reached_ < now + local.tm_gmtoff;) {
      reached_ += 60;
      gmtime_r(&reached_, &passed.emplace_back());
    }
    return passed;
  }

  std::set<long> offsets;

 private:
  std::time_t reached_ = 0;
};

TEST_P(EveryMinute, OfAYearAgreesWithAWalkOfTheWallClock) {
  std::vector<bounds::Schedule> schedules;
  std::vector<WallClockOracle> oracles;
  for (const auto& [start, end] : oracleLines()) {
    schedules.push_back(decodeSchedule(
        k8s::Field(yaml(fmt::format("{{name: a, start: '{}', end: '{}', timeZone: {}, minReplicas: 1}}",
                                    start.text, end.text, GetParam())))));
    oracles.emplace_back(start, end);
  }
  const Time first = std::chrono::sys_days(2027y / 1 / 1);
  std::vector<bounds::Agenda> agendas(schedules.size());
  std::vector<Count> minutesOn(schedules.size());
  for (Time now = first - std::chrono::days(8); now < first + std::chrono::days(365); now += 1min) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
    const std::vector<std::tm> passed = minutesPassedAt(seconds);
    for (std::size_t index = 0; index < schedules.size(); ++index) {
      const bool expected = oracles[index].isOnAfter(passed);
      if (now < first) continue;
      // A restart now and then, at times that drift through the day.
      if (seconds / 60 % 97 == 0) agendas[index] = {};
      agendas[index].advance({&schedules[index], 1}, now);
      if (agendas[index].isOn(0, now) != expected)
        FAIL() << oracleLines()[index].first.text << " at " << k8s::formatTime(now) << " should be "
               << expected;
      minutesOn[index] += expected ? 1 : 0;
    }
  }
  EXPECT_EQ(offsets.size(), 2) << "the C library did not find the zone";
  // 2027 has 261 weekdays, and in some zones the first is under way when the year begins in UTC.
  EXPECT_NEAR(static_cast<double>(minutesOn[0]), 261 * 570, 570);
}

// Their clocks change at 02:00 or 03:00, by half an hour, at midnight, and at 02:45.
INSTANTIATE_TEST_SUITE_P(Schedules, EveryMinute,
                         ::testing::Values("Europe/Berlin", "America/New_York", "Australia/Lord_Howe",
                                           "America/Santiago", "Pacific/Chatham"));

}  // namespace
}  // namespace rollscale::testing
