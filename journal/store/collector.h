#pragma once

#include <cstdint>
#include <string_view>

#include "journal/store/records.h"
#include "journal/store/store.h"

// The one collector. It frees what no root holds: present notes, history, undoable commits,
// and events that are young or unsent. A hole stays in its place. Call it under the store's
// lock and outside Store::Write. A prepared commit may rest on any text, so while there is one it
// does nothing; it looks for one in the transaction that frees.
namespace datanotes {

inline constexpr Instant kHourMs = Instant{60} * 60 * 1000;
inline constexpr Instant kDayMs = 24 * kHourMs;

// How long the store keeps what no version holds.
inline constexpr int kEventDays = 30;
inline constexpr int kUndoDays = 90;

// Expires old events and undo entries and collects, if enough time has passed or enough has been
// written to make that worth its cost; otherwise it costs one lookup. It spares the states that
// ended within the last hour, which a statement in some process may still be reading. Ages are
// counted up to the collection before, so that one wrong reading of the clock expires nothing.
void CollectIfDue(Store& store, Instant now);

// What a vacuum takes away.
struct Vacuumed {
  int64_t versions = 0;
  int64_t migrations = 0;  // That can no longer be undone.
};

Vacuumed PlanVacuum(Store& store, const Version& oldest_kept);
Vacuumed PlanVacuum(Store& store, CommitId oldest_kept);

// Each forgets what came earlier, and collects. That is not spared for an hour, and nothing else
// expires. With a table's versions go the earlier texts in the folder `archive`, if there is one.
void Vacuum(Store& store, const Version& oldest_kept, std::string_view archive);
void Vacuum(Store& store, CommitId oldest_kept);

}  // namespace datanotes
