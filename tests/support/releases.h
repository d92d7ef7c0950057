#pragma once

#include <string>

#include "tests/support/scenes.h"

// Random releases, and how a policy did in one, judged by the load that was really there.
namespace rollscale::testing {

enum class Pods : std::uint8_t { Tidy, Untidy };

struct RandomRelease {
  Scene scene;
  std::string family;
  bool healthy = true;
  double podsPerRequest = 0;  // what the first revision needs at the target
  double canaryCost = 1;      // the new revision's cost per request, as a multiple of the first's
  Count fewest = 1;
};

struct Score {
  double podHours = 0;
  double excess =
      0;  // pod-hours that a count of exactly the need, with the same scale-down window, would save
  double overloadedMinutes = 0;

  Score operator+(const Score& other) const;
};

// ROLLSCALE_RELEASES, if that is set.
unsigned releasesToPlay(unsigned usually);
RandomRelease drawRelease(unsigned seed, Pods pods);
Score scoreOf(const RandomRelease& release, const sim::Outcome& outcome);

}  // namespace rollscale::testing
