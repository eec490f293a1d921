#pragma once

#include <span>
#include <string_view>

#include "base/json.h"
#include "vault/note/note.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The front matter without `table` and broken entries. Each column of `table`, which may be null,
// has its declared spelling and type; a value that is not of that type shows as it is written.
Json RowJson(const Note& note, const Table* table);

// Its `name`, its `type` and, for a list, the type of its `items`.
Json ColumnJson(const Column& column);

// For copying a table elsewhere: its columns, which start with our `id` and `path`, and a row as an
// object of those. Each datetime is in UTC, and its column names any `timezone` in which it was
// read. A `json` value is its text.
Json ColumnsToCopy(const Table& table);
Json RowToCopy(const Table& table, std::string_view path, std::span<const Value> cells);

}  // namespace datanotes
