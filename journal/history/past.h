#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "journal/snapshot/snapshot.h"

// Tables as they were. Each error here names the versions that exist.
namespace datanotes {

// The kept version with this number.
Version GetVersion(const Snapshot& snapshot, TableId table, int64_t number);

// The last version at or before the time in `text`. Throws if that is no time, is before the first
// kept version, or falls while history was off.
Version GetVersionAt(const Snapshot& snapshot, TableId table, std::string_view text);

// A point is a version, as a number or as digits, or else a timestamp.
Version GetPoint(const Snapshot& snapshot, TableId table, const Cell& point);

// The first and the last version from the point `start` to the point `end`, which is the latest if
// it is NULL. Nullopt if there is none. Throws if some may have been vacuumed.
std::optional<std::pair<Version, Version>> VersionsBetween(const Snapshot& snapshot, TableId table,
                                                           const Cell& start, const Cell& end);

// The version that stood at a point, or the first kept one if that is later.
Version GetPointOrFirst(const Snapshot& snapshot, TableId table, const Cell& point);

// The live or dropped table that `name` means. Throws if its history is off and it has no versions.
TableId TableWithHistory(const Snapshot& snapshot, std::string_view name);

// The rows of a version, in path order, read through today's columns. The table may be a dropped
// one, whose rows have no cells. Snapshot::Text gives their bytes; they may lack links.
std::vector<NoteRef> RowsAt(const Snapshot& snapshot, const Version& version);

// The same, for scanning.
std::shared_ptr<const TableRows> ScanRowsAt(const Snapshot& snapshot, const Version& version);

}  // namespace datanotes
