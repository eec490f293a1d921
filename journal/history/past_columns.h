#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "vault/note/note.h"

namespace datanotes {

// What today's columns of a table were after some commit.
struct PastColumns {
  std::vector<std::string> keys;  // As Catalog::KeysAt gives them.
  // Each column that was of another type, and its index in `table`, which is the table as it was.
  std::vector<std::pair<size_t, size_t>> retyped;
  std::shared_ptr<const Table> table;
  // Whether a note that has no problem today may have read otherwise then.
  bool affects_sound_notes = false;
  // Equal for two commits whose columns are; 0 if they are today's.
  CommitId era = 0;

  // Gives each of `cells` that is NULL today the value that it had then. Whether there was any.
  bool FillLostValues(std::string_view path, const Note& note, std::vector<Value>& cells) const;
};

// `today` is the catalog of `snapshot` or, for a dropped table, an earlier one.
PastColumns ColumnsAt(const Snapshot& snapshot, const Catalog& today, TableId table,
                      CommitId commit);

}  // namespace datanotes
