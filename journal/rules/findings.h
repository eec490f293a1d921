#pragma once

#include <optional>
#include <vector>

#include "journal/snapshot/snapshot.h"

// Problems as a report shows them: file by file, with their lines.
namespace datanotes {

// The problem of a .mdx or .markdown file that lies among a table's rows, if it is one.
std::optional<Problem> StrayMarkdown(const Snapshot& snapshot, const NoteRef& file);

// A file that stands for the metastore, for each of its problems.
std::vector<NoteRef> MetastoreProblems(const Schema& schema);

// Whether two tables match the note.
bool IsContested(const NoteRef& note);

// The table of a row or, for a file with a problem, the one that it seems meant for.
const Table* TableToBlame(const Snapshot& snapshot, const NoteRef& file);

// The rows of other tables that this one matches too, in path order.
std::vector<NoteRef> RowsKeptFrom(const Snapshot& snapshot, const Table& table);

// The table's rows, and the files that are kept from being its rows by a problem, in path order.
std::vector<NoteRef> FilesOfTable(const Snapshot& snapshot, const Table& table);

// Gives each of a note's problems a line, and puts them in that order. One that has no entry to
// point at, such as a missing value or a CHECK, points at the start of the front matter.
void Locate(const Snapshot& snapshot, const NoteRef& note, Problems& problems);

}  // namespace datanotes
