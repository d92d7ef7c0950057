#include "strategies/pools/division.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace rollscale::pools {
namespace {

__extension__ using Product = __int128;

struct Claim {
  Count weight = 0;
  Count least = 0;
  Count most = 0;
};

Count sumOf(const std::vector<Count>& counts) {
  return std::accumulate(counts.begin(), counts.end(), Count{0});
}

// Webster's method: each replica goes to the highest weight / (2 × share + 1).
// A claim of weight 0 gets only what the others cannot hold.
std::vector<Count> webster(Count total, const std::vector<Claim>& claims) {
  const auto sharesAt = [&](double perWeight) {
    std::vector<Count> shares;
    shares.reserve(claims.size());
    for (const Claim& claim : claims) {
      const double share =
          std::min(static_cast<double>(claim.weight) * perWeight, static_cast<double>(kMaxCount));
      shares.push_back(std::clamp(static_cast<Count>(share) - 1, claim.least, claim.most));
    }
    return shares;
  };
  // Bisection gets within a few replicas from below, so that a large total takes no longer than a small one.
  double low = 0;
  auto high = static_cast<double>(total) + 2;
  for (int round = 0; round < 64; ++round) {
    const double middle = (low + high) / 2;
    (sumOf(sharesAt(middle)) + (2 * std::ssize(claims)) <= total ? low : high) = middle;
  }
  std::vector<Count> shares = sharesAt(low);
  for (Count left = total - sumOf(shares); left > 0;) {
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < claims.size(); ++index) {
      if (shares[index] >= claims[index].most) continue;
      if (!best || Product{claims[index].weight} * ((2 * shares[*best]) + 1) >
                       Product{claims[*best].weight} * ((2 * shares[index]) + 1)) {
        best = index;
      }
    }
    if (!best) break;
    const Count given = claims[*best].weight == 0 ? std::min(left, claims[*best].most - shares[*best]) : 1;
    shares[*best] += given;
    left -= given;
  }
  return shares;
}

// Pools joined by burstInto, by how many bursts it takes at most to reach them.
using Tiers = std::map<std::size_t, std::vector<std::size_t>>;

std::vector<Tiers> groupByBurst(std::span<const Pool> pools) {
  std::vector<std::size_t> depth(pools.size());
  std::vector<std::size_t> end(pools.size());
  for (std::size_t start = 0; start < pools.size(); ++start) {
    end[start] = start;
    for (std::size_t bursts = 1; const auto next = pools[end[start]].burstInto; ++bursts) {
      end[start] = *next;
      depth[*next] = std::max(depth[*next], bursts);
    }
  }
  std::vector<Tiers> groups(pools.size());
  for (std::size_t index = 0; index < pools.size(); ++index)
    groups[end[index]][depth[index]].push_back(index);
  std::erase_if(groups, [](const Tiers& group) { return group.empty(); });
  return groups;
}

Claim claimOf(const Tiers& group, std::span<const Pool> pools) {
  Claim claim;
  for (const auto& [depth, members] : group) {
    for (const std::size_t index : members) {
      claim.weight += depth == 0 ? pools[index].weight : 0;
      claim.least += pools[index].minReplicas;
      claim.most += pools[index].maxReplicas;
    }
  }
  return claim;
}

}  // namespace

std::vector<Count> divide(Count total, std::span<const Pool> pools) {
  if (pools.size() == 1) return {std::clamp(total, pools[0].minReplicas, pools[0].maxReplicas)};
  const std::vector<Tiers> groups = groupByBurst(pools);
  std::vector<Claim> claims;
  claims.reserve(groups.size());
  for (const Tiers& group : groups) claims.push_back(claimOf(group, pools));
  const std::vector<Count> groupShares = webster(total, claims);

  std::vector<Count> shares(pools.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Count aboveMinimums = groupShares[group] - claims[group].least;
    for (const auto& [depth, members] : groups[group]) {
      std::vector<Claim> tier;
      for (const std::size_t index : members) {
        tier.push_back({.weight = pools[index].weight,
                        .least = pools[index].minReplicas,
                        .most = pools[index].maxReplicas});
        aboveMinimums += pools[index].minReplicas;
      }
      const std::vector<Count> tierShares = webster(aboveMinimums, tier);
      aboveMinimums -= sumOf(tierShares);
      for (std::size_t member = 0; member < members.size(); ++member)
        shares[members[member]] = tierShares[member];
    }
  }
  return shares;
}

}  // namespace rollscale::pools
