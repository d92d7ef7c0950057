#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

#include <rapidcheck/Gen.h>

#include "k8sclient/objects/enums.h"
#include "strategies/units.h"

namespace rollscale::harness {

// One namespace's Autoscaler.
struct Tenant {
  // On CPU with the HPA's calculation, on an external metric with the default one, and on CPU over two pools.
  enum class Kind : std::uint8_t { Cpu, Queue, Pools };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, Cpu, Queue, Pools)
  Kind kind = Kind::Cpu;
  int windowSeconds = 0;
  int podsDownEachMinute = 0;  // 0 for no limit, like the next
  int podsUpEachMinute = 0;
};

struct Restart {
  enum class When : std::uint8_t { AtOnce, AfterCheckpointWrite, AfterScaleWrite };
  BOOST_DESCRIBE_NESTED_ENUM(When, AtOnce, AfterCheckpointWrite, AfterScaleWrite)
  Duration uptime{};  // before the operator is killed, or the write is waited for
  When when = When::AtOnce;
  Duration downtime{};
};

// Several tenants, their load, and the operator's restarts.
struct TenantScript {
  // Another namespace, whose troubles must make no difference.
  enum class Neighbour : std::uint8_t { None, InvalidSelector, SlowWebhook };
  BOOST_DESCRIBE_NESTED_ENUM(Neighbour, None, InvalidSelector, SlowWebhook)
  // With a loss, decisions may come later, but must still be safe.
  enum class Loss : std::uint8_t {
    None,
    CheckpointsDeleted,
    CheckpointsDamaged,
    CheckpointsOutdated,
    Replies
  };
  BOOST_DESCRIBE_NESTED_ENUM(Loss, None, CheckpointsDeleted, CheckpointsDamaged, CheckpointsOutdated, Replies)

  std::vector<Tenant> tenants;
  std::vector<int> loads;  // in pods. Each lasts until all are at rest, and each tenant begins at another.
  std::vector<Restart> restarts;  // over and over, except that a loss happens only in the first round
  Neighbour neighbour = Neighbour::None;
  Loss loss = Loss::None;
  std::uint32_t seed = 1;
};

rc::Gen<TenantScript> tenantScripts();
std::ostream& operator<<(std::ostream& out, const TenantScript& script);

}  // namespace rollscale::harness
