#include "cli/dashboard/pin_page.h"

#include "cli/pin_wish.h"
#include "cli/time_axis.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/pin_request.h"

namespace rollscale::cli {
namespace {

std::optional<bounds::Pin> pinInForce(const AutoscalerRecord& autoscaler, Time now) {
  const std::optional<bounds::Pin>& pin = autoscaler.overrides.pin;
  return pin && pin->until > now ? pin : std::nullopt;
}

// A new pin replaces the old one whole, so the form begins with that.
FormValues withPresentPin(FormValues values, const std::optional<bounds::Pin>& pin, Time now) {
  if (!pin) return values;
  values.insert({{"min", pin->minReplicas ? std::to_string(*pin->minReplicas) : ""},
                 {"max", pin->maxReplicas ? std::to_string(*pin->maxReplicas) : ""},
                 {"for", formatElapsed(std::chrono::ceil<std::chrono::minutes>(pin->until - now))},
                 {"reason", pin->reason}});
  return values;
}

Page pinPage(const AutoscalerRecord& autoscaler, const FormValues& values, const FormErrors& errors,
             Time now) {
  using enum Control::Type;
  const std::vector<Control> controls{{"min", "Fewest pods", Whole},
                                      {"max", "Most pods", Whole},
                                      {"for", "For, such as 2h"},
                                      {"reason", "Reason", LongText}};
  const std::optional<bounds::Pin> pin = pinInForce(autoscaler, now);
  Html above = summarizeErrors(errors);
  above +=
      pin ? html("<p>At present {}, which is in {}.</p>", describe(*pin), formatElapsed(pin->until - now))
          : html("<p>A pin overrides the policy's range at once, and expires by itself.</p>");
  for (const std::string& obstacle : obstaclesToPin(autoscaler, {}))
    above += notice("Note that " + obstacle + ".");
  return dashboardPage(
      "Pin " + autoscaler.meta.key().text(),
      html(
          R"({}<form method="post" action="pin"><input type="hidden" name="namespace" value="{}"><input type="hidden" name="name" value="{}">)"
          R"(<fieldset><legend>Bounds that expire</legend>{}</fieldset><p class="row"><button name="action" value="pin">Pin</button>{}<a href="{}">Cancel</a></p></form>)",
          above, *autoscaler.meta.ns, autoscaler.meta.name, renderControls(controls, values, errors),
          pin ? html(R"(<button name="action" value="unpin">Unpin</button>)") : Html(),
          workloadLink(workloadOf(autoscaler, autoscaler.pools[0]))),
      errors.empty() ? 200 : 400);
}

bounds::Pin readPinForm(const FormValues& values, Time now, FormErrors& errors) {
  const auto readCount = [&](const std::string& key) -> std::optional<std::int32_t> {
    const std::string text = valueOf(values, key);
    const std::int64_t count = parseWhole(text).value_or(0);
    if (count >= 1 && count <= kMaxCount) return count;
    if (!text.empty()) errors[key] = "Expected a whole number of at least 1.";
    return std::nullopt;
  };
  const PinWish wish = readPinWish({.min = readCount("min"),
                                    .max = readCount("max"),
                                    .duration = valueOf(values, "for"),
                                    .reason = valueOf(values, "reason")},
                                   now);
  for (const auto& [key, fault] : wish.faults) errors.try_emplace(key, "This " + fault + ".");
  return wish.pin;
}

void answer(Cluster& cluster, const AutoscalerRecord& autoscaler, const FormValues& values,
            const Reply& reply) {
  const Time now = cluster.clock.now();
  const std::string action = valueOf(values, "action");
  FormErrors errors;
  const std::optional<bounds::Pin> pin =
      action == "pin" ? std::optional(readPinForm(values, now, errors)) : std::nullopt;
  if (const Count most = bounds::limitsOf(autoscaler.pools).most; pin && pin->minReplicas > most)
    errors.try_emplace("min", fmt::format("The pools hold at most {}.", most));
  if (!errors.empty() || (action != "pin" && action != "unpin")) {
    reply(pinPage(autoscaler, withPresentPin(values, pinInForce(autoscaler, now), now), errors, now));
    return;
  }
  k8s::Request request = pinRequest(autoscaler.meta.key(), pin);
  request.timeout = kPagePatience / 2;
  cluster.api.send(
      std::move(request), [&cluster, autoscaler, values, reply, now](const k8s::Response& response) {
        cluster.autoscalers.absorb(response);
        reply(response.ok() ? redirectTo(workloadLink(workloadOf(autoscaler, autoscaler.pools[0])))
                            : pinPage(autoscaler, values,
                                      {{"", "The cluster did not confirm it. " + response.problem()}}, now));
      });
}

}  // namespace

void servePinForm(Cluster& cluster, const FormValues& values, const Reply& reply) {
  const k8s::Key key{.ns = valueOf(values, "namespace"), .name = valueOf(values, "name")};
  if (const auto autoscaler = cluster.autoscalers.store.find(key)) {
    answer(cluster, *autoscaler, values, reply);
  } else {
    reply(dashboardPage("Pin " + key.text(), notice("The dashboard knows of no such Autoscaler."), 404));
  }
}

}  // namespace rollscale::cli
