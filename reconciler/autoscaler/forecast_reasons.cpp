#include "reconciler/autoscaler/forecast_reasons.h"

#include "reconciler/records/forecast_status.h"

namespace rollscale {

std::string describeStanding(const forecast::Advice& advice, forecast::Mode mode) {
  using enum forecast::Advice::State;
  switch (advice.state) {
    case NothingToForecast:
      return "there is no forecast, because memory and Value targets do not add up to a demand";
    case Recalling: return "the forecast's history has not been read yet";
    case Learning: return "the forecast is still learning";
    case NoRecentDemand: return "there is no forecast, because no demand has been seen lately";
    case NoBetterThanReaction: return "the forecast stands down, because it does not beat plain reaction";
    case Trusted: break;
  }
  return mode == forecast::Mode::Act
             ? "the forecast beats plain reaction, and may raise the count"
             : "the forecast beats plain reaction, and would raise the count if it were set to Act";
}

AutoscalerCondition forecastCondition(const forecast::Advice& advice, forecast::Mode mode) {
  using enum forecast::Advice::State;
  std::string message = describeStanding(advice, mode);
  if (advice.state == Learning)
    message += fmt::format("; it needs {}h more of demand",
                           std::chrono::ceil<std::chrono::hours>(advice.learningLeft).count());
  if (advice.state == Trusted || advice.state == NoBetterThanReaction)
    message += fmt::format("; its error is {:.0f}% of reaction's", 100 * advice.errorRatio);
  return {.type = "Forecasting",
          .holds = advice.state == Trusted,
          .reason = std::string(k8s::enumName(advice.state)),
          .message = std::move(message)};
}

std::string describeRaise(const Reasoning& reasoning) {
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  if (!reasoning.forecast || reasoning.forecastFloor() != decision.proposed ||
      decision.proposals.at(decision.decisive).replicas >= decision.proposed)
    return {};
  return fmt::format("; the forecast for the next {}s asks for {}",
                     reasoning.forecast->horizon.count() / 1000, decision.proposed);
}

}  // namespace rollscale
