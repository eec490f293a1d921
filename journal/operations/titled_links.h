#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "journal/draft/edits.h"

namespace datanotes {

// What SQL gave for the columns of a row, with a link in place of each plain title or key, such as
// `Acme Inc.`, in a link column.
class TitledLinks {
 public:
  using Cells = std::vector<std::optional<Cell>>;

  // Refuses a title that no row has, or several. Naming the note is left to the caller.
  TitledLinks(Edits& edits, const Table& table, const Cells& given);

  // Puts the links among `cells`, which then borrow from this object.
  void PutInto(Cells& cells) const;
  // Respells those that would name something else from the new row `note`, such as that row.
  void KeepTargets(NoteId note) const;

 private:
  std::string LinkFor(const Column& column, const std::string& title);

  Edits& edits_;
  std::map<size_t, std::string> texts_;    // By column.
  std::map<std::string, NoteId> targets_;  // By the target of each link.
};

}  // namespace datanotes
