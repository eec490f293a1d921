
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/progress.h"
#include "journal/history/history.h"
#include "journal/operations/cells.h"
#include "journal/operations/row_write.h"
#include "journal/operations/tables/mentions.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/relocation.h"
#include "journal/operations/tables/renaming.h"
#include "journal/operations/tables/rewrite_notes.h"
#include "journal/operations/tables/table_operations.h"
#include "journal/operations/tables/table_options.h"
#include "journal/rules/findings.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

QualifiedName NameAfter(const Snapshot& snapshot, const Table& table, const Json& options) {
  const Json given = options.value("name", Json(table.full_name));
  if (!given.is_string()) Fail(Code::kInvalid, "the option 'name' must be text");
  const auto& text = given.get_ref<const std::string&>();
  if (("." + table.full_name).ends_with("." + text)) return QualifiedName::Of(table.full_name);

  QualifiedName name = NewTableName(snapshot.schema(), text, &table);
  const Catalog& catalog = snapshot.catalog();
  const auto former = catalog.names().find(name.Full());
  if (former != catalog.names().end() && catalog.Find(former->second) == nullptr &&
      History(snapshot).LastVersion(former->second)) {
    Fail(Code::kConstraint,
         "the history of a dropped table is kept under the name {}; choose another, or bring that "
         "table back with restore_table and rename it first",
         name.Full());
  }
  return name;
}

// `metastore` has `table` under `name`.
std::string WithOptionsAltered(Files& files, std::string metastore, const Table& table,
                               const QualifiedName& name, Json options) {
  if (options.contains("filename") && IsEmptyJson(options["filename"])) {
    Json columns = Json::array();
    for (const Column& column : table.columns) columns.push_back(column.definition);
    options["filename"] = DefaultFilename(columns);
  }
  Json entry = EntryAt(MetastoreJson(metastore), name.Location());
  if (entry.is_null()) entry = Json::object();
  const Json altered = WithTableOptions(files, entry, options);
  return altered == entry ? std::move(metastore) : yaml::Set(metastore, name.Location(), altered);
}

// A new folder would move notes that lie where their owner wants them, all over the vault.
void RequireAlterableScope(const Table& table, const Table& planned) {
  if (planned.selects() && !table.adopted) {
    Fail(Code::kInvalid,
         "{} was not adopted, so its notes are its rows whatever they hold; for some of them, make "
         "a view",
         table.full_name);
  }
  if (planned.folder != table.folder &&
      (table.selects() || planned.selects() || table.folder.empty())) {
    Fail(Code::kInvalid,
         "the folder of {} only says where to look for its rows; to look elsewhere, call "
         "drop_table and adopt_rows, which change no note",
         table.full_name);
  }
}

// Keeps archived notes from being rows while they lie in an archive that is not the table's yet.
void ExcludeComingArchive(Edits& edits, const Table& table, const Table& planned) {
  Json excluded = table.exclude;
  excluded.push_back(planned.archive);
  edits.SetMetastore(
      yaml::Set(edits.now().schema().text, PathIn(table, {"options", "exclude"}), excluded));
}

// Archived and excluded notes too, since they may come back.
void RewriteClaims(Edits& edits, const Table& table, const Schema& planned_schema,
                   const Table& planned) {
  const Snapshot snapshot = edits.now();
  const Table* named = snapshot.schema().FindTable(table.full_name);
  std::vector<NoteRef> claimants = snapshot.All();
  std::erase_if(claimants, [&](const NoteRef& note) {
    return snapshot.schema().FindTable(note.claim()) != named ||
           planned_schema.FindTable(note.claim()) == &planned;
  });
  const std::array claim = {ClaimEdit(planned)};
  RewriteNotes(edits, claimants, "write the table's new name",
               [&](const NoteRef& /*note*/, const std::string& text) {
                 return EditProperties(text, claim);
               });
}

// Only `exclude` may take rows from a table, and only those that stay where they are.
void RequireRowsStayRows(const Snapshot& snapshot, const std::vector<Move>& moves,
                         const Schema& planned_schema, const Table& planned) {
  for (const Move& move : moves) {
    const NoteRef note = *snapshot.Find(move.note);
    const std::string_view claim = note.claim().empty() ? note.claim() : planned.full_name;
    if (note.table() == kNoTable ||
        std::ranges::count(PossibleTables(planned_schema, move.to, claim), &planned) > 0)
      continue;
    RefuseNote(note.path(), fmt::format("at '{}' it would be no row of {}; choose another place",
                                        move.to, planned.full_name));
  }
}

// Takes our `table:` key from the rows of an adopted table, which would else be left naming none.
void RemoveClaims(Edits& edits, const Table& table) {
  std::vector<NoteRef> rows = edits.now().Rows(table);
  std::erase_if(rows, [&](const NoteRef& row) { return row.claim() != table.full_name; });
  const std::array removal = {PropertyEdit{.key = "table"}};
  RewriteNotes(
      edits, rows, "remove the `table:` key", [&](const NoteRef& /*row*/, const std::string& text) {
        return SyntaxProblems(ParseNote(text)).empty() ? EditProperties(text, removal) : text;
      });
  for (const NoteRef& row : rows) edits.check_scope().as_is.push_back(row.id());
}

// The notes of a dropped table stay as they are, and may not pass to a table around its folder,
// unless they matched that one too.
void LeaveNotesBehind(Edits& edits, const Snapshot& archived, const Table& dropped) {
  archived.ForEach([&](const NoteRef& note) {
    if ((note.table() != kNoTable && archived.TableOf(note) != &dropped) || IsContested(note))
      return;
    if (archived.schema().FindTable(note.claim()) == &dropped) {
      edits.check_scope().as_is.push_back(note.id());
    }
    if (const Table* heir = edits.now().TableOf(edits.now().Find(note.id()).value())) {
      RefuseNote(note.path(), fmt::format("it would become a row of {}; put '{}' in that table's "
                                          "`exclude` with alter_table first",
                                          heir->full_name, dropped.folder));
    }
  });
}

}  // namespace

Operation AlterTable(Edits& edits, const Table& table, const Json& options) {
  if (options.empty()) {
    Fail(Code::kInvalid, R"(nothing to alter; give options such as {{"history": true}})");
  }
  const Snapshot start = edits.now();
  const QualifiedName name = NameAfter(start, table, options);
  const bool renamed = name.Full() != table.full_name;
  Operation operation{.op = "alter_table", .summary = "alter table " + table.full_name};
  std::string text = renamed ? WithTableRenamed(start.schema(), table, name) : start.schema().text;
  text = WithOptionsAltered(edits.files(), std::move(text), table, name, options);
  if (text == start.schema().text) return operation;

  const auto planned_schema = ParseProposal(start.schema(), text);
  const Table& planned = planned_schema->GetTable(name.Full());
  RequireAlterableScope(table, planned);
  if (planned.folder != table.folder || planned.selects() != table.selects())
    RequireOwnFolder(*planned_schema, planned);
  const std::vector<Move> moves = PlanRelocation(start, table, planned);
  if (renamed || !moves.empty()) RequireWritableTable(table);
  RequireRowsStayRows(start, moves, *planned_schema, planned);

  // The notes move first, while each link still resolves as its writer meant it.
  if (planned.archive != table.archive) ExcludeComingArchive(edits, table, planned);
  const Snapshot unmoved = edits.now();
  MoveNotes(edits, moves);
  if (&edits.now().catalog() != &unmoved.catalog()) {
    Fail(Code::kConstraint,
         "a table's `where` links to a note of {} that would get a new name; rename that note "
         "first, with an UPDATE of its path",
         table.full_name);
  }
  if (renamed) RewriteClaims(edits, table, *planned_schema, planned);
  ProposeMetastore(edits, std::move(text), {{name.Full(), start.catalog().IdOf(table)}});
  for (const Move& move : moves) KeepGeneratedInStep(edits, move.note);
  AcceptNewRows(edits, edits.now().schema().GetTable(name.Full()));
  return operation;
}

Operation DropTable(Edits& edits, const Table& table) {
  const Snapshot start = edits.now();
  RequireWritableTable(table);
  std::vector<Mention> mentions = TableMentions(start.schema(), table, "");
  // As in SQLite, a view does not hold on to its table. Nor does a base without an heir.
  std::erase_if(mentions, [&](const Mention& mention) {
    return mention.table == nullptr || mention.table == &table;
  });
  RequireUnmentioned("the table " + table.full_name, mentions);

  if (table.adopted) RemoveClaims(edits, table);
  const std::vector<NoteRef> rows = table.adopted ? std::vector<NoteRef>() : start.Rows(table);
  for (size_t i = 0; i < rows.size(); ++i) {
    Report("archiving rows", i, rows.size());
    DeleteRow(edits, rows[i].id());
  }
  const Snapshot archived = edits.now();
  ProposeMetastore(edits, WithTableDropped(start.schema(), table));
  LeaveNotesBehind(edits, archived, table);
  return {.op = "drop_table", .summary = "drop table " + table.full_name};
}

}  // namespace datanotes
