#pragma once

#include "base/json.h"
#include "vault/note/note.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The front matter without `table` and broken entries. Each column of `table`, which may be null,
// has its declared spelling and type; a value that is not of that type shows as it is written.
Json RowJson(const Note& note, const Table* table);

}  // namespace datanotes
