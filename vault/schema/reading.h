#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "vault/note/note.h"
#include "vault/schema/schema.h"

// What a note is to a schema: whose row, and with which values.
namespace datanotes {

// The text of the note's `table:` key. Empty if it has none, or one that could name no table, such
// as `table: 7`, which is an ordinary property.
std::string ClaimOf(const Note& note);
// Whether a front matter has such a property, which a claim would overwrite.
bool HasOwnTableKey(std::string_view front);

// The table that has the note at `path` by its folder or its claim, or null. Costs the same with
// any number of tables. One that selects its rows may take it instead: Membership has the last
// word.
const Table* TableOf(const Schema& schema, std::string_view path, std::string_view claim);

// That table, and those that would select a note there if it matched. Of two, the first has it.
std::vector<const Table*> PossibleTables(const Schema& schema, std::string_view path,
                                         std::string_view claim);

// The table in whose archive `path` lies, or null.
const Table* ArchiveOf(const Schema& schema, std::string_view path);

// Whether `folder` is or lies in one that has an archive's usual name, or is in `dropped_archives`.
bool MayBeDroppedArchive(const Schema& schema, std::string_view folder);

// The problem of a note whose `table:` key names no table, or several. An archived note has none.
std::optional<Problem> CheckClaim(const Schema& schema, std::string_view path,
                                  std::string_view claim);

// The flaw, the slips and the broken entries of any note, each under its key.
Problems SyntaxProblems(const Note& note);

// A value for each column. One that is not of its type is NULL, and adds a problem under the
// column's name. `keys`, if not empty, gives each column's key in this note, or "" for none.
std::vector<Value> ReadCells(const Table& table, std::string_view path, const Note& note,
                             Problems& problems, std::span<const std::string> keys = {});

// Whether ReadCells gives the same answer for both, for every note.
bool ReadsAlike(const Table& a, const Table& b);

}  // namespace datanotes
