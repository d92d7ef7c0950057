#include "reconciler/autoscaler/checkpoint.h"

#include <boost/container_hash/hash.hpp>
#include <boost/crc.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/autoscaler/memory_format.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

using namespace std::chrono_literals;

// While a scale-down is pending the checkpoint is renewed this often.
constexpr Duration kHeartbeat = 1min;
// So one of this age shows a gap.
constexpr Duration kGapAge = 2 * kHeartbeat;
// For a release in which nothing is moving.
constexpr Duration kSlowHeartbeat = 5min;
// More changes of proposal than this within a window are noise.
constexpr std::size_t kMostCalmProposals = 5;
constexpr int kLastingFailures = 5;
// A checkpoint that cannot be written must not hold up the scale for long.
constexpr Duration kUrgentTimeout = 2s;

std::string checksumOf(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

Count ticksOf(std::optional<Time> time) {
  return time.value_or(Time()).time_since_epoch().count();
}

std::optional<Time> idleSince(const AutoscalerMemory& memory) {
  return memory.bounds.idle ? std::optional(memory.bounds.idle->since) : std::nullopt;
}

// All that changes only when something happens, and not with every sample.
std::size_t hashFacts(const AutoscalerMemory& memory) {
  const pools::Memory& calculation = memory.calculation;
  std::size_t hash =
      boost::hash_value(std::tuple(calculation.total.value_or(-1), ticksOf(calculation.steppedAt),
                                   ticksOf(calculation.history.lastWrite), ticksOf(memory.resets.restoredAt),
                                   ticksOf(memory.resets.contestedAt), memory.resets.settled.value_or(-1)));
  boost::hash_combine(hash,
                      std::tuple(calculation.asleep, ticksOf(calculation.zeroSentAt), memory.bounds.floor,
                                 memory.bounds.ceiling.value_or(0), ticksOf(memory.bounds.failingSince)));
  for (const pools::PoolMemory& pool : calculation.pools) {
    boost::hash_combine(
        hash, std::tuple(pool.size.value_or(-1), pool.intendedSize.value_or(-1), ticksOf(pool.lostAt)));
    if (pool.workload.traffic.periods.empty()) continue;
    for (const auto& route : pool.workload.traffic.periods.back().routes)
      boost::hash_combine(hash, std::tuple(route.hash, std::lround(route.share.value_or(-1) * 1e6)));
  }
  return hash;
}

std::size_t hashTrials(const AutoscalerMemory& memory) {
  std::size_t hash = 0;
  for (const pools::PoolMemory& pool : memory.calculation.pools) {
    for (const autoscaling::MetricMemory& metric : pool.workload.metrics) {
      if (!metric.trial.hash.empty())
        boost::hash_combine(hash,
                            std::tuple(metric.trial.hash, autoscaling::roundUp(metric.trial.provenNeed)));
    }
  }
  return hash;
}

Count lastProposal(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory) {
  const auto& proposals = memory.calculation.history.recommendations;
  if (proposals.empty()) return 0;
  return std::min(
      std::max({proposals.back().replicas, autoscaler.policy.minReplicas, memory.bounds.floor, Count{1}}),
      highestCount(autoscaler.policy, autoscaler.overrides, memory.bounds));
}

// A canary's trial rests on the estimate, which learns most in the minutes after pods or traffic have moved.
bool hasNewEstimate(const autoscaling::WorkloadMemory& workload, Duration age, Time now) {
  const auto& periods = workload.traffic.periods;
  if (periods.empty() || periods.back().routes.size() < 2) return false;
  return (periods.size() > 1 || age >= kSlowHeartbeat) &&
         std::ranges::any_of(workload.metrics, [&](const autoscaling::MetricMemory& metric) {
           return metric.estimate.scrapes > 0 && metric.freshness.advancedAt > now - age;
         });
}

void noteStored(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory, Time savedAt,
                CheckpointState& stored) {
  stored.savedAt = savedAt;
  stored.factsHash = hashFacts(memory);
  stored.trialsHash = hashTrials(memory);
  stored.idleSince = idleSince(memory);
  stored.lastProposal = lastProposal(autoscaler, memory);
}

void learnFromSave(const k8s::Response& reply, CheckpointState& stored) try {
  const k8s::ParsedJson saved(reply.body);
  stored.version = k8s::decodeVersion(saved.root());
  stored.history.learn(saved.root());
} catch (const k8s::InputError&) {
  stored.version = 0;
}

// Another machine's clock may be ahead, and nothing may wait for a time that is far off.
void bringBackToThePresent(AutoscalerMemory& memory, Time now) {
  pools::Memory& calculation = memory.calculation;
  const auto cap = [&](Time& time) { time = std::min(time, now); };
  const auto capAny = [&](std::initializer_list<std::optional<Time>*> times) {
    for (std::optional<Time>* time : times) {
      if (*time) cap(**time);
    }
  };
  const auto bringBack = [&](autoscaling::History& history) {
    for (autoscaling::Recommendation& each : history.recommendations) cap(each.at);
    for (auto* events : {&history.ups, &history.downs}) {
      for (autoscaling::ScaleEvent& each : *events) cap(each.at);
    }
    capAny({&history.lastWrite, &history.unrecordedChange});
    // A proposal is stored when it changes, so the last one has stood since.
    if (memory.age == AutoscalerMemory::Age::Recent && !history.recommendations.empty())
      history.recommendations.back().at = now;
  };
  bringBack(calculation.history);
  if (memory.shadow) bringBack(memory.shadow->history);
  cap(calculation.steppedAt);
  capAny({&calculation.landedAt, &memory.resets.restoredAt, &memory.resets.contestedAt,
          &memory.bounds.failingSince, &calculation.zeroSentAt});
  if (memory.bounds.idle && memory.bounds.idle->lastSeen > now) memory.bounds.idle.reset();
  // The write followed the checkpoint, if it was made at all, within its timeout.
  if (calculation.pending)
    calculation.pending->at =
        std::min(calculation.pending->at, now - autoscaling::kSyncPeriod) + autoscaling::kSyncPeriod;
  for (pools::PoolMemory& pool : calculation.pools) {
    capAny({&pool.lostAt, &pool.workload.traffic.movedAt, &pool.workload.traffic.releasedAt});
    for (autoscaling::MetricMemory& metric : pool.workload.metrics) {
      cap(metric.freshness.advancedAt);
      cap(metric.estimate.scrapedAt);
      if (memory.age == AutoscalerMemory::Age::Old) metric.climb.reset();
      if (memory.age == AutoscalerMemory::Age::Old || metric.freshness.stamp == Time::max())
        metric.freshness = {};
    }
  }
}

void decodeCheckpoint(const AutoscalerRecord& autoscaler, const k8s::Field& object, Time now,
                      Recalled& recalled) {
  recalled.checkpoint.version = k8s::decodeVersion(object);
  // It may be left from an earlier Autoscaler of this name.
  const bool isOurs = object["autoscalerUid"].text() == autoscaler.uid;
  recalled.checkpoint.history.learn(object, isOurs);
  if (!isOurs) return;
  const std::string text = checkedMemoryIn(object);
  const Time savedAt = object["savedAt"].required().time().value_or(Time());
  recalled.memory = decodeMemory(text);
  if (std::chrono::abs(now - savedAt) < kGapAge) recalled.memory.age = AutoscalerMemory::Age::Recent;
  recalled.checkpoint.isOld = recalled.memory.age == AutoscalerMemory::Age::Old;
  bringBackToThePresent(recalled.memory, now);
  noteStored(autoscaler, recalled.memory, std::min(savedAt, now), recalled.checkpoint);
}

}  // namespace

boost::json::object checkpointObject(const AutoscalerRecord& autoscaler, const std::string& name,
                                     const std::string& memory, Time savedAt) {
  boost::json::object metadata{{"name", name}};
  metadata["ownerReferences"].emplace_array().push_back(
      boost::json::object{{"apiVersion", names::autoscalers().apiVersion},
                          {"kind", "Autoscaler"},
                          {"name", autoscaler.meta.name},
                          {"uid", autoscaler.uid},
                          {"controller", true}});
  return {{"apiVersion", names::checkpoints().apiVersion},
          {"kind", "AutoscalerCheckpoint"},
          {"metadata", std::move(metadata)},
          {"autoscalerUid", autoscaler.uid},
          {"savedAt", k8s::formatMicroTime(savedAt)},
          {"checksum", checksumOf(memory)},
          {"memory", memory}};
}

k8s::Request storingRequest(const k8s::Key& key, bool exists, const boost::json::object& checkpoint) {
  return {.method = exists ? k8s::Method::Patch : k8s::Method::Post,
          .path = exists ? names::checkpoints().object(key) : names::checkpoints().collection(key.ns),
          .body = boost::json::serialize(checkpoint)};
}

std::string checkedMemoryIn(const k8s::Field& checkpoint) {
  std::string text = checkpoint["memory"].text();
  if (checkpoint["checksum"].text() != checksumOf(text)) throw k8s::InputError("its checksum is wrong");
  return text;
}

Recalled recall(const AutoscalerRecord& autoscaler, const std::optional<k8s::Response>& reply, Time now) {
  Recalled recalled{.checkpoint = {.exists = reply && reply->ok()}};
  if (!reply) return recalled;
  try {
    if (!reply->ok() && !reply->notFound()) throw k8s::InputError("it cannot be read: " + reply->problem());
    if (reply->notFound()) recalled.checkpoint.history.learn(k8s::Field(boost::json::value()));
    if (reply->ok()) decodeCheckpoint(autoscaler, k8s::ParsedJson(reply->body).root(), now, recalled);
  } catch (const k8s::InputError& error) {
    recalled.problem = error.what();
  }
  autoscaling::History& history = recalled.memory.calculation.history;
  if (const std::optional<Time> scaledAt = autoscaler.status.lastScaleTime;
      scaledAt > recalled.checkpoint.savedAt) {
    // Status rounds it down.
    history.lastWrite = history.unrecordedChange = std::min(*scaledAt + 1s, now);
  }
  if (recalled.memory.workloads.empty() || autoscaler.status.lastScaleTime > recalled.checkpoint.savedAt)
    recalled.memory.calculation.asleep = autoscaler.status.holds("Asleep");
  return recalled;
}

bool mustPrecede(const std::vector<ScaleWrite>& writes, const AutoscalerMemory& memory,
                 const CheckpointState& stored) {
  const bool isFirst = !stored.exists && stored.failure.empty();
  return isFirst || memory.workloads.size() > 1 || writes.at(0).to < writes.at(0).from ||
         hashTrials(memory) != (stored.isSaving ? 0 : stored.trialsHash);
}

bool isWorthSaving(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory,
                   const CheckpointState& stored, bool isShrinking, Time now) {
  const Duration age = now - stored.savedAt;
  if (memory.age != AutoscalerMemory::Age::Live)
    return !stored.history.news.empty() && stored.failure.empty();
  if (!stored.failure.empty()) return age >= kHeartbeat;
  if (!stored.history.news.empty() || (memory.chronicled.estimate && age >= kObserverHeartbeat)) return true;
  const Count proposal = lastProposal(autoscaler, memory);
  if (hashFacts(memory) != stored.factsHash || hashTrials(memory) != stored.trialsHash ||
      proposal > stored.lastProposal)
    return true;
  if (std::ranges::any_of(memory.calculation.pools,
                          [&](const auto& pool) { return hasNewEstimate(pool.workload, age, now); }))
    return true;
  // Demand is stored at once, but idleness only with the heartbeat, because it may come and go.
  const std::optional<Time> idle = idleSince(memory);
  if (stored.idleSince && stored.idleSince != idle) return true;
  if (idle && age >= kHeartbeat && now < *idle + autoscaler.overrides.idleAfter.value_or(Duration()))
    return true;
  // Otherwise each restart would begin the window again.
  if (stored.isOld && isShrinking) return true;
  // A stored proposal that is too high only makes a restart cautious, so noisy ones must first last a while.
  const auto& proposals = memory.calculation.history.recommendations;
  if (proposals.size() <= kMostCalmProposals && proposal < stored.lastProposal) return true;
  return isShrinking && age >= kHeartbeat &&
         std::ranges::none_of(proposals, [&](const autoscaling::Recommendation& each) {
           return each.replicas >= memory.calculation.total && now - each.at < kHeartbeat;
         });
}

k8s::Request saveRequest(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory, Urgency urgency,
                         CheckpointState& stored, Time now) {
  // A memory that has not been brought up to date is stored only for the sake of the history, and keeps its
  // age.
  stored.isOld = memory.age != AutoscalerMemory::Age::Live;
  const Time latest = memory.age == AutoscalerMemory::Age::Old ? now - kGapAge : now;
  noteStored(autoscaler, memory, stored.isOld ? std::min(stored.savedAt, latest) : now, stored);
  stored.isSaving = true;
  boost::json::object object =
      checkpointObject(autoscaler, autoscaler.meta.name, encodeMemory(memory), stored.savedAt);
  object["history"] = stored.history.takePatch();
  // One that waits in the background must not replace a later one that overtook it.
  if (urgency == Urgency::Background && stored.version != 0)
    object["metadata"].as_object()["resourceVersion"] = std::to_string(stored.version);
  k8s::Request request = storingRequest(autoscaler.meta.key(), stored.exists, object);
  if (urgency == Urgency::BeforeWrites) request.timeout = kUrgentTimeout;
  if (urgency == Urgency::Background) request.lane = k8s::kBackgroundLane;
  return request;
}

bool recordSave(const k8s::Response& reply, CheckpointState& stored) {
  const bool unexpected = reply.conflict() || (reply.notFound() && stored.exists);
  if (reply.ok() || unexpected) stored.exists = !reply.notFound();
  stored.isSaving = false;
  stored.failure.clear();
  stored.version = 0;
  stored.failures = reply.ok() ? 0 : stored.failures + 1;
  if (reply.ok()) {
    learnFromSave(reply, stored);
    return false;
  }
  stored.factsHash = stored.trialsHash = 0;
  if (reply.notFound() && !unexpected) {
    stored.failure = "the AutoscalerCheckpoint CRD is not installed";
  } else if (reply.status == 403 || stored.failures >= kLastingFailures) {
    stored.failure = reply.problem();
  }
  return unexpected;
}

}  // namespace rollscale
