#include <string>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "journal/operations/row_write.h"
#include "journal/operations/tables/metastore_checks.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_operations.h"

namespace datanotes {
namespace {

// Those of `rows` that are still rows of their table.
void ArchiveRemaining(Edits& edits, const std::vector<NoteRef>& rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    Report("archiving rows", i, rows.size());
    if (edits.now().Find(rows[i].id())->table() == rows[i].table()) DeleteRow(edits, rows[i].id());
  }
}

// Under another archive the archived notes would be rows again, and history must not end unasked.
void InheritOptions(Edits& edits, const Table& old) {
  const Table& made = edits.now().schema().GetTable(old.full_name);
  const auto history_of = [](const Table& table) {
    const Json options = table.entry.value("options", Json());
    return options.contains("history") ? options["history"] : Json();
  };
  std::string text = edits.now().schema().text;
  if (made.archive != old.archive) {
    const bool at_top = old.archive.find('/') == std::string::npos;
    text = yaml::Set(text, PathIn(made, {"options", "archive"}), old.archive + (at_top ? "/" : ""));
  }
  if (history_of(made).is_null() && !history_of(old).is_null()) {
    text = yaml::Set(text, PathIn(made, {"options", "history"}), history_of(old));
  }
  ProposeMetastore(edits, std::move(text));
}

}  // namespace

Operation ReplaceTable(Edits& edits, const Table& old, bool adopts,
                       const std::function<Operation()>& make) {
  const Snapshot start = edits.now();
  const std::vector<NoteRef> rows = start.Rows(old);
  if (!adopts && !old.adopted) ArchiveRemaining(edits, rows);
  // Columns that refer to the table are judged once it is there again.
  edits.SetMetastore(WithoutTable(start.schema().text, old.location));
  Operation operation = make();
  InheritOptions(edits, old);
  RequireNoNewFault(start, edits.now());
  if (!adopts) ArchiveRemaining(edits, rows);
  for (const NoteRef& row : rows) edits.check_scope().as_is.push_back(row.id());
  return operation;
}

}  // namespace datanotes
