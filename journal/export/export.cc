#include "journal/export/export.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "base/progress.h"
#include "journal/history/history.h"
#include "journal/history/past.h"
#include "journal/history/table_history.h"
#include "journal/sqlite/collation.h"
#include "journal/sqlite/sql.h"
#include "vault/note/dates.h"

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

// The table's states up to its exported version. An end that came after that is forgotten.
void ExportHistory(const Snapshot& snapshot, const ExportedTable& source, ExportFile& file) {
  const Table& table = *source.table;
  const TableId id = snapshot.catalog().IdOf(table);
  auto changes = RowHistoryOf(snapshot, id);
  if (!changes) return;
  const int64_t last = source.version ? source.version->number : INT64_MAX;
  const size_t id_cell = table.FindColumn("id").value_or(table.id_cell());
  for (PastRowReader row(snapshot, id); row.MoveToNext(*changes);) {
    CheckInterrupt();
    const Version& from = changes->version();
    if (from.number > last) return;
    auto end = EndOfRow(snapshot, row.state());
    if (end && end->version > last) end.reset();
    file.AddRow(
        std::to_array<Cell>({table.full_name, Borrow(row.cell(id_cell)), row.state().path,
                             Dump(row.row()), from.number, end ? Cell(end->version) : Cell(),
                             FormatInstant(from.at), end ? Cell(FormatInstant(end->at)) : Cell()}));
  }
}

}  // namespace

Exported Export(const Snapshot& snapshot, ExportFile& output, const ExportOptions& options) {
  Exported exported;
  const std::vector<ExportedTable> tables =
      ChooseTables(snapshot, options.timestamp, exported.skipped);
  for (const ExportedTable& source : tables) exported.tables.push_back(ExportedName(*source.table));
  if (options.dry_run) return exported;
  for (const ExportedTable& source : tables) ExportRows(snapshot, source, output);
  if (options.history) {
    output.AddTable(kExportedHistory,
                    {"table_name TEXT", "id TEXT", "path TEXT", "row TEXT", "from_version INTEGER",
                     "to_version INTEGER", "valid_from TEXT", "valid_to TEXT"});
    for (const ExportedTable& source : tables) ExportHistory(snapshot, source, output);
  }
  output.Save();
  return exported;
}

}  // namespace datanotes
