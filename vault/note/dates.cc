#include "vault/note/dates.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "platform/env.h"
#include "platform/test_control.h"
#include "vault/note/written_time.h"

namespace datanotes {
namespace {

using Moment = cctz::time_point<std::chrono::milliseconds>;

std::optional<cctz::time_zone> LoadZone(const std::string& name) {
  if (name.empty() || name == "UTC") return cctz::utc_time_zone();
  // cctz would open any other name as a path.
  const bool named =
      name.front() >= 'A' && name.front() <= 'Z' && name.find_first_of(".:") == std::string::npos;
  cctz::time_zone zone;
  if (!named || !cctz::load_time_zone(name, &zone)) return std::nullopt;
  return zone;
}

cctz::time_zone GetZone(const std::string& name) {
  const auto zone = LoadZone(name);
  if (!zone) Fail(Code::kInvalid, "unknown time zone '{}'; give a name such as Europe/Rome", name);
  return *zone;
}

bool IsUtc(const std::string& zone) { return zone.empty() || zone == "UTC"; }

// In minutes. A time that the clocks skip or repeat has the offset from before they changed.
int OffsetOf(const cctz::civil_second& civil, const std::string& zone) {
  if (IsUtc(zone)) return 0;
  const int64_t instant = GetZone(zone).lookup(civil).pre.time_since_epoch().count();
  return static_cast<int>((civil - cctz::civil_second(1970) - instant) / 60);
}

std::string DayText(const cctz::civil_day& day) {
  return fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
}

std::string DatetimeText(const WrittenTime& time) {
  const cctz::civil_second& civil = time.civil;
  std::string text = fmt::format("{}T{:02}:{:02}:{:02}", DayText(cctz::civil_day(civil)),
                                 civil.hour(), civil.minute(), civil.second());
  if (!time.fraction.empty()) text += '.';
  text += time.fraction;
  if (time.zulu) {
    text += 'Z';
  } else if (time.offset) {
    const int minutes = std::abs(*time.offset);
    text += fmt::format("{}{:02}:{:02}", *time.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return text;
}

}  // namespace

Instant Now() { return env().Now() / 1'000'000 + ClockShift(); }

std::string FormatInstant(Instant instant) {
  return cctz::format("%E4Y-%m-%dT%H:%M:%E3SZ", Moment(std::chrono::milliseconds(instant)),
                      cctz::utc_time_zone());
}

std::optional<Instant> ParseInstant(std::string_view text, const std::string& zone) {
  const auto time = ReadTime(text);
  if (!time) return std::nullopt;
  const int offset = time->offset ? *time->offset : OffsetOf(time->civil, zone);
  Instant instant = (time->civil - cctz::civil_second(1970)) - Instant{60} * offset;
  for (size_t i = 0; i < 3; ++i)
    instant = instant * 10 + (i < time->fraction.size() ? time->fraction[i] - '0' : 0);
  return instant;
}

std::optional<std::string> CanonicalDate(std::string_view text) {
  const auto time = ReadTime(text);
  if (!time) return std::nullopt;
  return time->iso_day ? std::string(text.substr(0, 10)) : DayText(cctz::civil_day(time->civil));
}

std::optional<std::string> CanonicalDatetime(std::string_view text) {
  const auto time = ReadTime(text);
  if (!time) return std::nullopt;
  return DatetimeText(*time);
}

std::string AddDays(std::string_view date, int64_t days) {
  const auto time = ReadTime(date);
  if (!time) Fail(Code::kInvalid, "'{}' is not a date; write it as YYYY-MM-DD", date);
  return DayText(cctz::civil_day(time->civil) + days);
}

bool IsTimeZone(const std::string& zone) { return LoadZone(zone).has_value(); }

std::string DatetimeIn(Instant instant, const std::string& zone) {
  return cctz::format(IsUtc(zone) ? "%E4Y-%m-%dT%H:%M:%SZ" : "%E4Y-%m-%dT%H:%M:%S%Ez",
                      Moment(std::chrono::milliseconds(instant)), GetZone(zone));
}

std::string WithZone(std::string_view datetime, const std::string& zone) {
  auto time = ReadTime(datetime);
  if (zone.empty() || !time || time->offset) return std::string(datetime);
  time->offset = OffsetOf(time->civil, zone);
  time->zulu = IsUtc(zone);
  return DatetimeText(*time);
}

std::string FormatDate(std::string_view value, std::string_view format) {
  const auto time = ReadTime(value);
  if (!time) return std::string(value);
  const cctz::civil_second& civil = time->civil;
  const std::array<std::pair<std::string_view, int64_t>, 6> tokens{{{"YYYY", civil.year()},
                                                                    {"MM", civil.month()},
                                                                    {"DD", civil.day()},
                                                                    {"HH", civil.hour()},
                                                                    {"mm", civil.minute()},
                                                                    {"ss", civil.second()}}};
  const size_t last_close = format.rfind(']');
  std::string out;
  for (size_t at = 0; at < format.size();) {
    const auto* token = std::find_if(tokens.begin(), tokens.end(), [&](const auto& candidate) {
      return format.substr(at).starts_with(candidate.first);
    });
    if (token != tokens.end()) {
      out += fmt::format("{:0{}}", token->second, token->first.size());
      at += token->first.size();
    } else if (format[at] == '[' && last_close != std::string_view::npos && at < last_close) {
      const size_t close = format.find(']', at);
      out += format.substr(at + 1, close - at - 1);
      at = close + 1;
    } else {
      out += format[at++];
    }
  }
  return out;
}

}  // namespace datanotes
