// Reading history: versions, changes to rows, and migrations.

#include "journal/history/history.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "functions/families.h"
#include "functions/history_rows.h"
#include "journal/history/past.h"
#include "journal/store/migrations.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

template <typename T>
std::optional<T> HintFor(const Lookups& lookups, std::string_view column) {
  const auto found = lookups.find(column);
  const T* value = found != lookups.end() ? std::get_if<T>(&found->second) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::unique_ptr<Rows> DescribeHistory(Session& session, const Arguments& arguments,
                                      const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const CommitId head = snapshot.head().commit;
  std::map<TableId, std::string> names = AllTableNames(snapshot);
  if (arguments.Has("table")) {
    const TableId table = snapshot.catalog().Identify(arguments.Text("table"));
    std::erase_if(names, [&](const auto& entry) { return entry.first != table; });
  }
  if (const auto name = HintFor<std::string>(lookups, "table_name")) {
    std::erase_if(names, [&](const auto& entry) { return entry.second != *name; });
  }

  const auto number = HintFor<int64_t>(lookups, "version");
  const auto migration_id = HintFor<std::string>(lookups, "migration_id");
  const auto migration =
      migration_id ? History(snapshot).FindMigration(*migration_id) : std::nullopt;
  VersionList versions(snapshot);
  for (const auto& [table, name] : names) {
    const CommitId horizon = migration_id ? migration.value_or(Commit()).id : head;
    auto version = number ? FindVersion(snapshot.store(), table, *number, horizon)
                          : LastVersion(snapshot.store(), table, horizon);
    if (version) versions.Add(*std::move(version), /*earlier_too=*/!number && !migration_id);
  }
  return VersionRows(snapshot, std::move(versions), std::move(names));
}

std::unique_ptr<Rows> TableChanges(Session& session, const Arguments& arguments,
                                   const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const TableId table = TableWithHistory(snapshot, arguments.Text("table"));
  auto versions = VersionsBetween(snapshot, table, arguments.Get("start"), arguments.Get("end"));
  if (!versions) return ListRows({});
  Version& start = versions->first;
  int64_t end = versions->second.number;
  if (const auto only = HintFor<int64_t>(lookups, "_commit_version")) {
    if (*only < start.number || *only > end) return ListRows({});
    start = GetVersion(snapshot, table, end = *only);
  }
  return ChangeRows(snapshot, std::move(start), end);
}

std::unique_ptr<Rows> RowHistory(Session& session, const Arguments& arguments,
                                 const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const TableId table = TableWithHistory(snapshot, arguments.Text("table"));
  auto changes = RowHistoryOf(snapshot, table, HintFor<int64_t>(lookups, "from_version"));
  return changes ? RowStateRows(snapshot, *std::move(changes)) : ListRows({});
}

std::unique_ptr<Rows> ListMigrations(Session& session, const Arguments& /*arguments*/,
                                     const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const auto id = HintFor<std::string>(lookups, "migration_id");
  if (!id) return MigrationRows(snapshot, 1, snapshot.head().commit);
  const auto only = History(snapshot).FindMigration(*id);
  return only ? MigrationRows(snapshot, only->id, only->id) : ListRows({});
}

}  // namespace

void AddHistoryFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "describe_history",
                       .optional = {"table"},
                       .summary = "The kept versions of a table, or of all tables, newest first.",
                       .example = "SELECT version, operation FROM describe_history('film');"},
       .share = Share::kHistory,
       .columns = VersionColumns(),
       .rows = DescribeHistory});
  functions.tables.push_back(
      {.declaration = {.name = "table_changes",
                       .required = {"table", "start"},
                       .optional = {"end"},
                       .summary =
                           "The rows that each version from start to end inserted, updated "
                           "or deleted, oldest first. An update gives the row before and after.",
                       .example = "SELECT _commit_version, _change_type, title, rating FROM "
                                  "table_changes('film', 2);"},
       .share = Share::kHistory,
       .columns = ChangeColumns(),
       .table_columns = true,
       .rows = TableChanges});
  functions.tables.push_back(
      {.declaration =
           {.name = "row_history",
            .required = {"table"},
            .summary = "Each state that each row has had, with the versions and times "
                       "between which it held.",
            .example = "SELECT title, rating, from_version, to_version FROM row_history('film');"},
       .share = Share::kHistory,
       .columns = RowStateColumns(),
       .table_columns = true,
       .rows = RowHistory});
  functions.tables.push_back(
      {.declaration = {.name = "list_migrations",
                       .summary = "The commits made through SQL in the last 90 days, newest first.",
                       .example =
                           "SELECT op, table_name, notes_changed, undone FROM list_migrations;"},
       .columns = MigrationColumns(),
       .rows = ListMigrations});
}

}  // namespace datanotes
