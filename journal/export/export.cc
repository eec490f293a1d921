#include "journal/export/export.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/progress.h"
#include "functions/families.h"
#include "journal/export/export_file.h"
#include "journal/history/history.h"
#include "journal/history/past.h"
#include "journal/sqlite/collation.h"
#include "journal/sqlite/sql.h"
#include "vault/note/dates.h"
#include "vtab/host/module.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

constexpr const char* kExportedHistory = "row_history";

struct ExportedTable {
  const Table* table;
  std::optional<Version> version;  // None for the present.
};

// Whether the table's history began as the table itself did, and only after `timestamp`.
bool MadeAfter(const Snapshot& snapshot, TableId table, std::span<const TableName> names,
               const std::string& timestamp) {
  const auto instant = ParseInstant(timestamp);
  const auto first = History(snapshot).FirstVersion(table);
  const auto named = std::find_if(names.begin(), names.end(),
                                  [&](const TableName& name) { return name.table == table; });
  return instant && first && first->at > *instant && named != names.end() &&
         named->since == first->commit;
}

std::vector<ExportedTable> ChooseTables(const Snapshot& snapshot,
                                        const std::optional<std::string>& timestamp,
                                        std::vector<std::string>& skipped) {
  const std::vector<Table>& tables = snapshot.schema().tables;
  const auto names = History(snapshot).TableNames();
  std::vector<ExportedTable> chosen;
  for (const Table& table : tables) {
    if (!table.unreadable.empty()) Fail(Code::kInvalid, "{}", table.unreadable);
    const TableId id = snapshot.catalog().IdOf(table);
    // A time before every table is a mistake, which the last one's error explains.
    const bool last_chance = chosen.empty() && &table == &tables.back();
    if (!timestamp) {
      chosen.push_back({&table, std::nullopt});
    } else if (!last_chance && MadeAfter(snapshot, id, names, *timestamp)) {
      skipped.push_back(table.sql_name);
    } else {
      chosen.push_back({&table, GetVersionAt(snapshot, id, *timestamp)});
    }
  }
  return chosen;
}

std::string ExportedName(const Table& table) {
  const bool reserved = table.sql_name == kExportedHistory || table.sql_name.starts_with("sqlite_");
  return reserved ? table.full_name : table.sql_name;
}

void ExportRows(const Snapshot& snapshot, const ExportedTable& source, ExportFile& file) {
  const Table& table = *source.table;
  std::vector<std::string> columns;
  for (const Column& column : table.columns) {
    columns.push_back(fmt::format("{} {}", QuoteName(column.name), AffinityOf(column.type.type)));
  }
  columns.push_back(table.OurName("path") + " TEXT");
  file.AddTable(ExportedName(table), columns);

  const std::vector<NoteRef> rows = source.version ? RowsAt(snapshot, *source.version)
                                                   : snapshot.Rows(snapshot.catalog().IdOf(table));
  std::vector<Cell> cells(columns.size());
  for (size_t done = 0; done < rows.size(); ++done) {
    Report("exporting", done, rows.size());
    for (size_t i = 0; i < table.columns.size(); ++i) cells[i] = rows[done].cell(i);
    cells.back() = rows[done].path();
    file.AddRow(cells);
  }
}

// The columns of the exported history, where all but the first are those of the function.
enum HistoryColumn : size_t {
  kOwner,
  kRowId,
  kFromVersion = 4,
  kToVersion,
  kValidTo = 7,
  kHistoryColumns
};

// Whether the state had begun by `version`. An end that came after it is forgotten.
bool CutAt(const Version& version, std::span<Value> state) {
  const auto later = [&](HistoryColumn column) { return state[column] > Value(version.number); };
  if (later(kToVersion)) state[kToVersion] = state[kValidTo] = Value();
  return !later(kFromVersion);
}

// It calls the function directly, since in SQL a table of the user's may hide it.
void ExportHistory(Session& session, const Snapshot& snapshot,
                   std::span<const ExportedTable> tables, ExportFile& file) {
  const auto& functions = AllFunctions().tables;
  const TableFunction& history = *std::find_if(
      functions.begin(), functions.end(),
      [](const auto& function) { return function.declaration.name == kExportedHistory; });
  std::vector<std::string> columns = {"table_name TEXT"};
  for (const FunctionColumn& column : std::span(history.columns).first(kHistoryColumns - 1)) {
    columns.push_back(fmt::format("{} {}", column.name, column.type));
  }
  file.AddTable(kExportedHistory, columns);

  std::vector<Value> state(columns.size());
  std::vector<Cell> cells(columns.size());
  for (const ExportedTable& source : tables) {
    const TableId id = snapshot.catalog().IdOf(*source.table);
    if (!History(snapshot).LastVersion(id)) continue;
    state[kOwner] = source.table->full_name;
    const auto rows = history.rows(session, Arguments(history.declaration, {state[kOwner]}), {});
    while (rows->Next()) {
      CheckInterrupt();
      for (size_t i = 1; i < state.size(); ++i) state[i] = rows->Get(i - 1);
      state[kRowId] = rows->GetNamed("id");  // The one that the exported table has.
      if (source.version && !CutAt(*source.version, state)) continue;
      std::transform(state.begin(), state.end(), cells.begin(), Borrow);
      file.AddRow(cells);
    }
  }
}

}  // namespace

Exported Export(Session& session, const std::filesystem::path& file, const ExportOptions& options) {
  ExportFile output(file, session.BusyTimeout());
  const ReadHold one_state(session);
  const Snapshot snapshot = session.database().ReadWithStore();
  Exported exported;
  const std::vector<ExportedTable> tables =
      ChooseTables(snapshot, options.timestamp, exported.skipped);
  for (const ExportedTable& source : tables) exported.tables.push_back(ExportedName(*source.table));
  if (options.dry_run) return exported;
  for (const ExportedTable& source : tables) ExportRows(snapshot, source, output);
  if (options.history) ExportHistory(session, snapshot, tables, output);
  output.Save();
  return exported;
}

}  // namespace datanotes
