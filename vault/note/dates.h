#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace datanotes {

using Instant = int64_t;  // Milliseconds since 1970, UTC.

// The time by which things are dated. Tests can set it.
Instant Now();
// As in 2026-10-12T16:52:36.293Z.
std::string FormatInstant(Instant instant);
// ISO 8601 with 'T' or a space. No offset means `zone`, and a bare date is its first instant.
std::optional<Instant> ParseInstant(std::string_view text, const std::string& zone = "");

// YYYY-MM-DD for a real day written in any unambiguous way; a datetime gives its written day.
std::optional<std::string> CanonicalDate(std::string_view text);
// ISO 8601 with 'T' and seconds. A written fraction stays, and so does an offset, as Z or +HH:MM.
std::optional<std::string> CanonicalDatetime(std::string_view text);
std::string AddDays(std::string_view date, int64_t days);

// A zone is an IANA name, or "" for UTC.
bool IsTimeZone(const std::string& zone);
// `instant` as a canonical datetime with seconds and the zone's offset.
std::string DatetimeIn(Instant instant, const std::string& zone);
// A canonical datetime that has no offset gains the zone's offset on that day. With
// the zone "" it stays as it is.
std::string WithZone(std::string_view datetime, const std::string& zone);

// Fills YYYY MM DD HH mm ss and [literal] from a canonical date or datetime, as it is written.
std::string FormatDate(std::string_view value, std::string_view format);

}  // namespace datanotes
