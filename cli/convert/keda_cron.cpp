#include "cli/convert/keda_cron.h"

#include <charconv>

#include <boost/json/value.hpp>
#include <fmt/chrono.h>

#include "reconciler/records/cron_line.h"
#include "reconciler/records/overrides_decoder.h"

namespace rollscale::cli {
namespace {

using bounds::LocalMinute;

constexpr std::chrono::days kComparedSpan(366);

std::string formatLocal(LocalMinute minute) {
  return fmt::format("{:%a %Y-%m-%d %H:%M}",
                     fmt::gmtime(std::chrono::seconds(minute.time_since_epoch()).count()));
}

// KEDA looks ahead, and is on unless a start comes before the next end. A schedule looks back.
class Comparison {
 public:
  explicit Comparison(const bounds::Recurrence& rule) : rule_(rule) {}

  void describe(const std::string& subject, std::vector<std::string>& notes) const {
    const LocalMinute now =
        bounds::localMinuteOf(std::chrono::floor<Duration>(std::chrono::system_clock::now()), rule_.zone);
    std::optional<LocalMinute> differs;
    std::optional<LocalMinute> irregular;
    for (LocalMinute at = next(now); at < now + kComparedSpan; at = next(at)) {
      if (!differs && isOnInKeda(at) != isOn(at)) differs = at;
      if (!irregular && bounds::isIrregular(at, rule_.zone)) irregular = at;
    }
    if (differs) {
      LocalMinute until = next(*differs);
      while (isOnInKeda(until) != isOn(until) && isOn(until) == isOn(*differs) && until < now + kComparedSpan)
        until = next(until);
      notes.push_back(fmt::format(
          "{} gives other hours. For example, from {} until {}, KEDA is {} and the schedule is {}", subject,
          formatLocal(*differs), formatLocal(until), isOn(*differs) ? "off" : "on",
          isOn(*differs) ? "on" : "off"));
    }
    if (irregular) {
      notes.push_back(
          fmt::format("{} names {}, which daylight saving skips or repeats. KEDA acts on that never or "
                      "twice, and the schedule once",
                      subject, formatLocal(*irregular)));
    }
  }

 private:
  [[nodiscard]] LocalMinute next(LocalMinute at) const {
    return std::min(rule_.start.after(at), rule_.end.after(at));
  }
  [[nodiscard]] bool isOnInKeda(LocalMinute at) const { return rule_.start.after(at) >= rule_.end.after(at); }
  [[nodiscard]] bool isOn(LocalMinute at) const { return rule_.end.after(rule_.start.atOrBefore(at)) > at; }

  const bounds::Recurrence& rule_;
};

}  // namespace

boost::json::object scheduleForCronTrigger(const k8s::Field& settings, const std::string& name,
                                           std::vector<std::string>& notes) {
  const std::string written = settings["desiredReplicas"].required().text();
  std::int32_t replicas = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), replicas);
  if (error != std::errc() || end != written.data() + written.size() || replicas < 1)
    settings["desiredReplicas"].fail("expected a whole number above 0");
  const bounds::Recurrence rule{.start = decodeCron(settings["start"]),
                                .end = decodeCron(settings["end"]),
                                .zone = decodeTimeZone(settings["timezone"].required())};
  Comparison(rule).describe("schedule " + name, notes);
  return {{"name", name},
          {"start", settings["start"].text()},
          {"end", settings["end"].text()},
          {"timeZone", settings["timezone"].text()},
          {"minReplicas", replicas}};
}

}  // namespace rollscale::cli
