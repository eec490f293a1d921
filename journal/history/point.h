#pragma once

#include <cstdint>
#include <string_view>

#include "vault/note/dates.h"
#include "vault/note/value.h"

// How a user names a moment: by a timestamp, or by the number of a version or a revision. `number`
// is the word for the latter, for errors.
namespace datanotes {

struct HistoryPoint {
  bool is_time = false;
  int64_t value = 0;  // An instant, or a number. Negative for what cannot be one, such as NULL.
};

// Digits are a number, and any other text must be a timestamp.
HistoryPoint ParsePoint(const Cell& point, std::string_view number);
Instant ParseTimestamp(std::string_view text, std::string_view number);

// Whether `instant` is now or later, while `next`, the time of the first commit after it, is in the
// future. A wrong clock has dated that commit, so it was made by now all the same.
bool IsMisdatedAfter(Instant instant, Instant next);

}  // namespace datanotes
