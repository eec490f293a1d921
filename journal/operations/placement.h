#pragma once

#include <string>
#include <string_view>

#include "journal/snapshot/snapshot.h"

// Where a row's note goes. Refusals leave naming the note to the caller.
namespace datanotes {

// A path that SQL gave, safe and ending in ".md".
// `known` is as for RequirePortable.
std::string GivenNotePath(const Cell& given, std::string_view known);
// The same for any file, whose extension is as given.
std::string GivenFilePath(const Cell& given, std::string_view known);

// A value of an `identity: filename` column as the name of a file.
std::string NameFromValue(const Cell& value);

// The table's folder, or the partition of it that holds `row`.
std::string PartitionFolder(const Table& table, const Row& row);

// Where the patterns of `table` put `row`, without ".md" or a "-2".
std::string PatternStem(const Table& table, const Row& row);

// The path of a row whose values were those of `was`, and whose `identity: filename` column was
// given `name`, unless that is empty. It leaves its folder only for another partition.
std::string PathAfterUpdate(const Snapshot& snapshot, const Table& table, const Row& was,
                            const NoteRef& row, const std::string& name);

// Whether a note at `path` can be a row of `table` only by a `table:` key.
bool NeedsClaim(const Schema& schema, const Table& table, std::string_view path);

// Refuses a path at which a note with a `table:` key would be no row of that table.
void RequireRowPath(const Schema& schema, const Table& table, std::string_view path);

}  // namespace datanotes
