#include "simulator/harness/tenant_script.h"

#include <ostream>

#include "simulator/harness/generators.h"

namespace rollscale::harness {
namespace {

template <typename T>
rc::Gen<std::vector<T>> someOf(std::size_t least, int most, const rc::Gen<T>& element) {
  return rc::gen::mapcat(anyBelow(most + 1 - static_cast<int>(least)), [=](int more) {
    return rc::gen::container<std::vector<T>>(least + static_cast<std::size_t>(more), element);
  });
}

rc::Gen<Tenant> tenants() {
  return rc::gen::construct<Tenant>(anyOf(k8s::enumValues<Tenant::Kind>()), anyOf<int>({0, 45, 150}),
                                    anyOf<int>({0, 2, 3}), anyOf<int>({0, 0, 3}));
}

rc::Gen<Restart> restarts() {
  return rc::gen::apply(
      [](int uptime, Restart::When when, int downtime) {
        return Restart{.uptime = Duration(5000 + uptime), .when = when, .downtime = Duration(downtime)};
      },
      anyBelow(60000), anyOf(k8s::enumValues<Restart::When>()), anyOf<int>({0, 0, 2000, 20000}));
}

}  // namespace

rc::Gen<TenantScript> tenantScripts() {
  using enum TenantScript::Neighbour;
  std::vector<TenantScript::Loss> losses(3, TenantScript::Loss::None);
  std::ranges::copy(k8s::enumValues<TenantScript::Loss>(), std::back_inserter(losses));
  return rc::gen::construct<TenantScript>(
      someOf(1, 3, tenants()), someOf(2, 3, anyOf<int>({2, 3, 5, 8})), someOf(1, 3, restarts()),
      anyOf<TenantScript::Neighbour>(
          {None, None, None, None, None, InvalidSelector, InvalidSelector, SlowWebhook}),
      anyOf(losses), rc::gen::noShrink(rc::gen::inRange<std::uint32_t>(1, 1000000)));
}

std::ostream& operator<<(std::ostream& out, const TenantScript& script) {
  out << "neighbour " << k8s::enumName(script.neighbour) << ", loss " << k8s::enumName(script.loss)
      << ", seed " << script.seed << ", loads";
  for (const int load : script.loads) out << ' ' << load;
  for (const Tenant& tenant : script.tenants) {
    out << "\n  " << k8s::enumName(tenant.kind) << ", window " << tenant.windowSeconds << " s, each minute "
        << tenant.podsDownEachMinute << " down and " << tenant.podsUpEachMinute << " up";
  }
  for (const Restart& restart : script.restarts) {
    out << "\n  up for " << restart.uptime.count() << " ms, killed " << k8s::enumName(restart.when)
        << ", down for " << restart.downtime.count() << " ms";
  }
  return out;
}

}  // namespace rollscale::harness
