#include "journal/history/point.h"

#include <string>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "journal/store/commit_times.h"

namespace datanotes {

HistoryPoint ParsePoint(const Cell& point, std::string_view number) {
  const auto* text = std::get_if<std::string_view>(&point);
  if (text != nullptr && text->find_first_not_of("0123456789 ") != std::string_view::npos) {
    return {true, ParseTimestamp(*text, number)};
  }
  const std::string written = ToText(point);
  std::string_view digits = Trim(written);
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  return {false, ParseWhole<int64_t>(digits).value_or(-1)};
}

Instant ParseTimestamp(std::string_view text, std::string_view number) {
  const auto instant = ParseInstant(Trim(text));
  if (!instant) {
    Fail(Code::kInvalid,
         "'{}' is not a timestamp; write one as in '2026-10-12T16:52:36Z', or give a {}",
         CutUtf8(text, 80), number);
  }
  return *instant;
}

bool IsMisdatedAfter(Instant instant, Instant next) {
  const Instant now = Now();
  // SQL's own 'now' is read a moment earlier, and may be cut to the second.
  return instant >= now - 2 * kClockSlackMs && next > now + kClockSlackMs;
}

}  // namespace datanotes
