#pragma once

#include "vault/note/dates.h"

// How long the store keeps what no version holds.
namespace datanotes {

inline constexpr Instant kHourMs = Instant{60} * 60 * 1000;
inline constexpr Instant kDayMs = 24 * kHourMs;

inline constexpr int kEventDays = 30;
inline constexpr int kUndoDays = 90;

}  // namespace datanotes
