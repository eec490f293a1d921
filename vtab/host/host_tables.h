#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/sqlite/api.h"
#include "vault/schema/schema.h"
#include "vtab/host/publication.h"

// The tables that the host's connection has, of anyone's making.
namespace datanotes {

inline constexpr const char* kNoteModuleName = "datanotes";
inline constexpr const char* kViewModuleName = "datanotes_view";

// A table, or a view or index, which takes a name as a table does.
struct HostTable {
  std::string schema;
  std::string name;
  std::string use;        // Of one of ours: what follows USING.
  bool ordinary = false;  // A table that holds its own rows.

  bool ours() const { return !use.empty(); }
  bool published() const;
};

std::vector<HostTable> HostTablesIn(sqlite3* connection, const std::string& schema);

// Whether `host` is an ordinary table, at least half of whose columns are `table`'s. Not all, since
// a client may misname one, and the vault's may have changed.
bool Resembles(sqlite3* connection, const HostTable& host, const Table& table);

// Whether it is empty too: what a client leaves that makes `table` unless its file has it, and then
// inserts into ours.
bool IsPlaceholder(sqlite3* connection, const HostTable& host, const Table& table);

// What is published in the database `schema`, with a grant that names every table.
std::optional<Publication> ReadPublication(sqlite3* connection, const char* schema);

}  // namespace datanotes
