#include "strategies/bounds/cron.h"

namespace rollscale::bounds {
namespace {

namespace chrono = std::chrono;

bool matchesDay(const Cron& cron, chrono::local_days day) {
  const chrono::year_month_day date(day);
  const bool byDate = cron.days[static_cast<unsigned>(date.day())];
  const bool byWeekday = cron.weekdays[chrono::weekday(day).c_encoding()];
  return cron.months[static_cast<unsigned>(date.month())] &&
         (cron.eitherDay ? byDate || byWeekday : byDate && byWeekday);
}

// The longest of the day, the hour and the minute that does not match, or zero.
chrono::minutes mismatchAt(const Cron& cron, LocalMinute minute) {
  const auto day = chrono::floor<chrono::days>(minute);
  const auto ofDay = static_cast<std::size_t>((minute - day).count());
  if (!matchesDay(cron, day)) return chrono::days(1);
  if (!cron.hours[ofDay / 60]) return chrono::hours(1);
  return chrono::minutes(cron.minutes[ofDay % 60] ? 0 : 1);
}

LocalMinute roundedDown(LocalMinute minute, chrono::minutes unit) {
  return minute - (((minute.time_since_epoch() % unit) + unit) % unit);
}

}  // namespace

bool Cron::matches(LocalMinute minute) const {
  return mismatchAt(*this, minute).count() == 0;
}

LocalMinute Cron::after(LocalMinute minute) const {
  for (chrono::minutes unit(1); unit.count() > 0; unit = mismatchAt(*this, minute))
    minute = roundedDown(minute, unit) + unit;
  return minute;
}

LocalMinute Cron::atOrBefore(LocalMinute minute) const {
  for (auto unit = mismatchAt(*this, minute); unit.count() > 0; unit = mismatchAt(*this, minute))
    minute = roundedDown(minute, unit) - chrono::minutes(1);
  return minute;
}

}  // namespace rollscale::bounds
