#include "reconciler/autoscaler/memory_format.h"

#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/auth/base64.h"
#include "k8sclient/objects/parsed_json.h"

namespace rollscale {
namespace {

using namespace autoscaling;

// Times are milliseconds since 1970. This one, in the year 9999, stands for "not yet".
constexpr std::int64_t kLatestTime = 253'402'300'799'000;
constexpr double kLargestNumber = 1e100;

// Counts are small enough to add and multiply. These are not.
template <typename Integer>
struct Wide {
  Integer& value;
};

// The format, written once for both directions.
void fields(auto& io, Recommendation& of) {
  io("at", of.at);
  io("replicas", of.replicas);
}
void fields(auto& io, ScaleEvent& of) {
  io("at", of.at);
  io("change", of.change);
  io("outdated", of.outdated);
}
void fields(auto& io, History& of) {
  io("recommendations", of.recommendations);
  io("scaleUps", of.ups);
  io("scaleDowns", of.downs);
  io("lastWrite", of.lastWrite);
  io("unrecordedChange", of.unrecordedChange);
}
void fields(auto& io, TrafficHistory::Route& of) {
  io("hash", of.hash);
  io("share", of.share);
  io("readyPods", of.readyPods);
}
void fields(auto& io, TrafficHistory::Period& of) {
  io("routes", of.routes);
  io("podsUntil", of.podsUntil);
  io("weightsUntil", of.weightsUntil);
}
void fields(auto& io, TrafficHistory& of) {
  io("periods", of.periods);
  io("movedAt", of.movedAt);
  io("releasedAt", of.releasedAt);
}
void fields(auto& io, Freshness& of) {
  io("stamp", of.stamp);
  io("advancedAt", of.advancedAt);
  io("interval", of.interval);
}
void fields(auto& io, PodLevel& of) {
  io("pod", of.name);
  io("level", of.level);
}
void fields(auto& io, Scatter::Fading& of) {
  io("squares", of.squares);
  io("degrees", of.degrees);
}
void fields(auto& io, LoadEstimate::Tracked& of) {
  io("hash", of.hash);
  io("readyPods", of.readyPods);
  io("trafficPerPod", of.trafficPerPod);
}
void fields(auto& io, LoadEstimate& of) {
  io("revisions", of.revisions);
  io("mean", of.belief.mean);
  io("covariance", of.belief.covariance);
  io("lastLevels", of.scatter.last);
  io("spread", of.scatter.between);
  io("drift", of.scatter.drift);
  io("scrapedAt", of.scrapedAt);
  io("scrapes", of.scrapes);
  io("earlierRise", of.rises[0]);
  io("lastRise", of.rises[1]);
  io("warmUpSampled", of.warmUpSampled);
}
void fields(auto& io, Trial& of) {
  io("hash", of.hash);
  io("provenNeed", of.provenNeed);
  io("trafficPerPod", of.trafficPerPod);
  io("level", of.level);
  io("trafficAtLimit", of.trafficAtLimit);
  io("levelAtLimit", of.levelAtLimit);
}
void fields(auto& io, Climb& of) {
  io("demand", of.demand);
  io("trailing", of.trailing);
  io("dips", of.dips);
  io("at", of.at);
}
void fields(auto& io, MetricMemory& of) {
  io("freshness", of.freshness);
  io("estimate", of.estimate);
  io("trial", of.trial);
  io("climb", of.climb);
}
void fields(auto& io, pools::PoolMemory& of) {
  io("size", of.size);
  io("intendedSize", of.intendedSize);
  io("lostAt", of.lostAt);
  io("starting", of.starting);
  io("traffic", of.workload.traffic);
  io("metrics", of.workload.metrics);
}
void fields(auto& io, pools::Rescale& of) {
  io("at", of.at);
  io("from", of.from);
  io("to", of.to);
  io("byLoad", of.byLoad);
}
void fields(auto& io, pools::Shadow& of) {
  io("replicas", of.replicas);
  io("history", of.history);
}
void fields(auto& io, Chronicled& of) {
  io("estimate", of.estimate);
  io("intent", of.intent);
  io("ownership", of.ownership);
  io("release", of.release);
  io("bounds", of.bounds);
  io("failures", of.failures);
  io("trouble", of.trouble);
  io("forecast", of.forecast);
}
void fields(auto& io, bounds::Idleness& of) {
  io("since", of.since);
  io("lastSeen", of.lastSeen);
}
void fields(auto& io, bounds::Memory& of) {
  io("floor", of.floor);
  io("ceiling", of.ceiling);
  io("failingSince", of.failingSince);
  io("idle", of.idle);
}
void fields(auto& io, AutoscalerMemory::Workload& of) {
  io("name", of.name);
  io("leastVersion", Wide<k8s::Version>{of.leastVersion});
}
void fields(auto& io, AutoscalerMemory::Metric& of) {
  io("name", of.name);
  io("target", Wide<std::int64_t>{of.target});
}
void fields(auto& io, AutoscalerMemory& of) {
  io("workloads", of.workloads);
  io("metrics", of.metrics);
  io("history", of.calculation.history);
  io("total", of.calculation.total);
  io("pending", of.calculation.pending);
  io("landedAt", of.calculation.landedAt);
  io("steppedAt", of.calculation.steppedAt);
  io("asleep", of.calculation.asleep);
  io("zeroSentAt", of.calculation.zeroSentAt);
  io("bounds", of.bounds);
  io("settled", of.resets.settled);
  io("restoredAt", of.resets.restoredAt);
  io("contestedAt", of.resets.contestedAt);
  io("resetBy", of.resetBy);
  io("pools", of.calculation.pools);
  io("shadow", of.shadow);
  io("chronicled", of.chronicled);
}
void fields(auto& io, forecast::Learned& of) {
  io("typical", of.backdrop.typical);
  io("roughness", of.backdrop.roughness);
  io("unlikeness", of.backdrop.unlikeness);
  io("weights", of.weights);
  io("meanSquares", of.meanSquares);
  io("forecasts", of.forecasts);
  io("reactionMargin", of.reactionMargin);
  io("error", of.scores.forecast);
  io("reactionError", of.scores.reaction);
  io("minutesScored", of.minutesScored);
  io("trustedSince", of.trustedSince);
}
void fields(auto& io, forecast::Track& of) {
  io("subject", of.subject);
  io("startUp", of.startUp);
  io("openMinute", of.memory.openMinute);
  io("learned", of.memory.learned);
  io("history", of.memory.history);
}

struct Writer {
  boost::json::object object;

  void operator()(std::string_view key, auto&& member) {
    if (boost::json::value encoded = write(member); !encoded.is_null()) object[key] = std::move(encoded);
  }

  template <typename Integer>
  static boost::json::value write(Wide<Integer>& wide) {
    return wide.value;
  }
  static boost::json::value write(Time& time) {
    return std::min(time.time_since_epoch().count(), kLatestTime);
  }
  static boost::json::value write(Duration& duration) { return duration.count(); }
  static boost::json::value write(std::string& text) { return boost::json::string_view(text); }
  static boost::json::value write(bool& flag) { return flag; }
  static boost::json::value write(Count& count) { return std::min(count, kMaxCount); }
  static boost::json::value write(double& number) { return std::abs(number) < kLargestNumber ? number : 0; }
  template <typename T>
  static boost::json::value write(std::optional<T>& optional) {
    return optional ? write(*optional) : nullptr;
  }
  template <typename T>
  static boost::json::value write(std::vector<T>& items) {
    boost::json::array array;
    for (T& item : items) array.push_back(write(item));
    return array;
  }
  template <std::size_t Size>
  static boost::json::value write(std::array<double, Size>& numbers) {
    std::vector<double> items(numbers.begin(), numbers.end());
    return write(items);
  }
  // Two bytes a minute, the high one first.
  static boost::json::value write(forecast::History& codes) {
    std::string bytes;
    for (const forecast::Code code : codes)
      bytes.append({static_cast<char>(code >> 8U), static_cast<char>(code)});
    return boost::json::string_view(k8s::encodeBase64(bytes));
  }
  template <typename Struct>
  static boost::json::value write(Struct& members) {
    Writer writer;
    fields(writer, members);
    return std::move(writer.object);
  }
};

// An absent field keeps its default.
struct Reader {
  k8s::Field object;

  void operator()(std::string_view key, auto&& member) {
    if (object[key]) read(object[key], member);
  }

  template <typename Integer>
  static void read(const k8s::Field& field, Wide<Integer>& wide) {
    wide.value = static_cast<Integer>(field.integer(0, std::numeric_limits<std::int64_t>::max()).value_or(0));
  }
  static void read(const k8s::Field& field, Time& time) {
    const std::int64_t count = field.integer(-kLatestTime, kLatestTime).value_or(0);
    time = count == kLatestTime ? Time::max() : Time(Duration(count));
  }
  static void read(const k8s::Field& field, Duration& duration) {
    duration = Duration(field.integer().value_or(0));
  }
  static void read(const k8s::Field& field, std::string& text) { text = field.text(); }
  static void read(const k8s::Field& field, bool& flag) { flag = field.flag(); }
  static void read(const k8s::Field& field, Count& count) { count = field.integer().value_or(0); }
  static void read(const k8s::Field& field, double& number) {
    number = field.number().value_or(0);
    if (!(std::abs(number) < kLargestNumber)) field.fail("is too large");
  }
  template <typename T>
  static void read(const k8s::Field& field, std::optional<T>& optional) {
    read(field, optional.emplace());
  }
  template <typename T>
  static void read(const k8s::Field& field, std::vector<T>& items) {
    for (const k8s::Field& item : field.items()) read(item, items.emplace_back());
  }
  template <std::size_t Size>
  static void read(const k8s::Field& field, std::array<double, Size>& numbers) {
    std::vector<double> items;
    read(field, items);
    if (items.size() != Size) field.fail("has the wrong length");
    std::ranges::copy(items, numbers.begin());
  }
  static void read(const k8s::Field& field, forecast::History& codes) {
    const std::string bytes = k8s::decodeBase64(field.text()).value_or("?");
    if (!bytes.empty() && std::ssize(bytes) != 2 * forecast::kHistoryMinutes)
      field.fail("has the wrong length");
    codes.resize(bytes.size() / 2);
    for (std::size_t index = 0; index < codes.size(); ++index)
      codes[index] = static_cast<forecast::Code>((static_cast<std::uint8_t>(bytes[2 * index]) << 8U) |
                                                 static_cast<std::uint8_t>(bytes[(2 * index) + 1]));
  }
  template <typename Struct>
  static void read(const k8s::Field& field, Struct& members) {
    Reader reader{field};
    fields(reader, members);
  }
};

bool isWhole(const LoadEstimate& estimate) {
  const std::size_t unknowns = estimate.scrapes == 0 ? 0 : model::idleOf(estimate.revisions.size());
  return estimate.belief.mean.size() == unknowns &&
         estimate.belief.covariance.size() == unknowns * unknowns &&
         (estimate.scrapes == 0 || !estimate.revisions.empty());
}

}  // namespace

std::string encodeMemory(const AutoscalerMemory& memory) {
  AutoscalerMemory kept = memory;
  std::string text = boost::json::serialize(Writer::write(kept));
  if (text.size() <= kMaxMemoryBytes) return text;
  for (pools::PoolMemory& pool : kept.calculation.pools) {
    pool.workload.traffic.periods.clear();
    for (MetricMemory& metric : pool.workload.metrics) metric.estimate = {};
  }
  text = boost::json::serialize(Writer::write(kept));
  return text.size() <= kMaxMemoryBytes ? text : "";
}

AutoscalerMemory decodeMemory(std::string_view text) {
  if (text.size() > kMaxMemoryBytes) throw k8s::InputError("it is larger than the limit of 64 KiB");
  const k8s::ParsedJson parsed(text);
  AutoscalerMemory memory;
  Reader::read(parsed.root(), memory);
  bool whole = memory.workloads.size() == memory.calculation.pools.size();
  for (const pools::PoolMemory& pool : memory.calculation.pools) {
    for (const MetricMemory& metric : pool.workload.metrics) whole &= isWhole(metric.estimate);
  }
  if (!whole) throw k8s::InputError("its parts do not fit together");
  return memory;
}

std::string encodeTrack(forecast::Track track) {
  return boost::json::serialize(Writer::write(track));
}

forecast::Track decodeTrack(std::string_view text) {
  forecast::Track track;
  Reader::read(k8s::ParsedJson(text).root(), track);
  if (track.memory.openMinute == Time::max()) throw k8s::InputError("its time makes no sense");
  return track;
}

}  // namespace rollscale
