#include "reconciler/records/overrides_decoder.h"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "k8sclient/objects/parsed_json.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/records/cron_line.h"

namespace rollscale {
namespace {

// A date has one or two words, and a cron line five.
bool looksLikeDate(const k8s::Field& field) {
  return std::ranges::count(boost::trim_copy(field.required().text()), ' ') < 2 &&
         field.text().find_first_of("*@\t") == std::string::npos;
}

// Either a time on the zone's clock, or one with an offset of its own.
std::variant<bounds::LocalTime, Time> decodeDate(const k8s::Field& field) {
  std::string text = boost::trim_copy(field.text());
  std::ranges::replace(text, ' ', 'T');
  if (const std::optional<Time> time = k8s::parseTime(text)) return *time;
  for (const char* rest : {"Z", ":00Z"}) {
    if (const std::optional<Time> time = k8s::parseTime(text + rest))
      return bounds::LocalTime(time->time_since_epoch());
  }
  field.fail(fmt::format(
      R"(expected a date and time such as 2027-11-26T00:00, or a cron line such as "30 8 * * 1-5", found "{}")",
      field.text()));
}

bounds::Window decodeDates(const k8s::Field& fields, const cctz::time_zone& zone) {
  const auto start = decodeDate(fields["start"]);
  const auto end = decodeDate(fields["end"]);
  if (start.index() != end.index()) fields["end"].fail("give both start and end an offset, or neither");
  if (end <= start) fields["end"].fail("must be after start");
  if (std::holds_alternative<Time>(start))
    return {.from = std::get<Time>(start), .until = std::get<Time>(end)};
  return bounds::windowBetween(std::get<bounds::LocalTime>(start), std::get<bounds::LocalTime>(end), zone);
}

template <typename Bounded>
void decodeReplicaRange(const k8s::Field& fields, Bounded& bounded) {
  bounded.minReplicas = fields["minReplicas"].integer();
  bounded.maxReplicas = fields["maxReplicas"].integer(1);
  if (!bounded.minReplicas && !bounded.maxReplicas) fields.fail("needs minReplicas, maxReplicas or both");
  if (bounded.maxReplicas && bounded.maxReplicas < bounded.minReplicas)
    fields["maxReplicas"].fail("may not be below minReplicas");
}

}  // namespace

cctz::time_zone decodeTimeZone(const k8s::Field& name) {
  constexpr std::size_t kLongestName = 64;
  cctz::time_zone zone = cctz::utc_time_zone();
  const std::string text = name.text();
  if (text.empty()) return zone;
  // The library would also take a path, and names such as localtime that depend on the machine.
  const bool wellFormed =
      text.size() <= kLongestName && std::isupper(static_cast<unsigned char>(text[0])) != 0 &&
      std::ranges::all_of(text, [](unsigned char each) {
        return std::isalnum(each) != 0 || each == '/' || each == '_' || each == '+' || each == '-';
      });
  if (!wellFormed || !cctz::load_time_zone(text, &zone))
    name.fail(fmt::format("expected an IANA time zone such as Europe/Berlin, found \"{}\"", text));
  return zone;
}

bounds::Schedule decodeSchedule(const k8s::Field& fields) {
  fields.allowOnly({"name", "start", "end", "timeZone", "minReplicas", "maxReplicas"});
  bounds::Schedule schedule{.name = fields["name"].required().text()};
  const cctz::time_zone zone = decodeTimeZone(fields["timeZone"]);
  if (looksLikeDate(fields["start"])) {
    schedule.when = decodeDates(fields, zone);
  } else {
    const bounds::Recurrence rule{
        .start = decodeCron(fields["start"]), .end = decodeCron(fields["end"]), .zone = zone};
    if (rule.start == rule.end) fields["end"].fail("is the same as start, so it would never end");
    schedule.when = rule;
  }
  decodeReplicaRange(fields, schedule);
  return schedule;
}

std::optional<bounds::Fallback> decodeFallback(const k8s::Field& fields) {
  if (!fields) return std::nullopt;
  fields.allowOnly({"after", "replicas"});
  return bounds::Fallback{.after = fields["after"].duration().value_or(std::chrono::minutes(2)),
                          .replicas = fields["replicas"].required().integer(1).value_or(1)};
}

Duration decodeIdleAfter(const k8s::Field& field) {
  return field.duration().value_or(std::chrono::minutes(5));
}

std::optional<bounds::Pin> decodePin(const k8s::Field& annotation) {
  if (!annotation) return std::nullopt;
  try {
    const k8s::ParsedJson parsed(annotation.text());
    const k8s::Field fields = parsed.root();
    fields.allowOnly({"minReplicas", "maxReplicas", "until", "reason"});
    bounds::Pin pin{.until = fields["until"].required().time().value_or(Time()),
                    .reason = fields["reason"].text()};
    if (pin.reason.size() > kLongestPinReason) fields["reason"].fail("is longer than the limit of 256 bytes");
    decodeReplicaRange(fields, pin);
    return pin;
  } catch (const k8s::FieldError& error) {
    annotation.fail(error.what());
  } catch (const k8s::InputError&) {
    annotation.fail(R"(expected JSON such as {"minReplicas":30,"until":"2027-03-01T18:00:00Z"})");
  }
}

std::string encodePin(const bounds::Pin& pin) {
  boost::json::object fields;
  if (pin.minReplicas) fields["minReplicas"] = *pin.minReplicas;
  if (pin.maxReplicas) fields["maxReplicas"] = *pin.maxReplicas;
  fields["until"] = k8s::formatTime(pin.until);
  if (!pin.reason.empty()) fields["reason"] = pin.reason;
  return boost::json::serialize(fields);
}

}  // namespace rollscale
