// Reading the history of commits: versions and migrations.

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "functions/families.h"
#include "journal/history/history.h"
#include "journal/history/migration_scope.h"
#include "journal/history/past.h"
#include "journal/history/table_history.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

Value ParametersOf(const Commit& commit) {
  const Json details = DetailsOf(commit);
  Json parameters;
  for (const char* key : {"summary", "statement"}) {
    if (details.contains(key)) parameters[key] = details[key];
  }
  return parameters.is_null() ? Value() : Value(Dump(parameters));
}

std::string MetricsOf(const Version& version) {
  Json metrics = {{"num_added_files", version.inserted + version.updated},
                  {"num_removed_files", version.updated + version.deleted},
                  {"metadata_changed", version.metadata_changed}};
  if (version.violations) metrics["violations"] = *version.violations;
  metrics["num_inserted_rows"] = version.inserted;
  metrics["num_updated_rows"] = version.updated;
  metrics["num_deleted_rows"] = version.deleted;
  return Dump(metrics);
}

std::vector<FunctionColumn> VersionColumns() {
  return {
      {.name = "table_name", .type = "TEXT", .lookup = true},
      {.name = "version", .type = "INTEGER", .lookup = true},
      InstantColumn("timestamp"),
      {"operation", "TEXT"},
      {.name = "operation_parameters", .type = "TEXT", .share = Share::kOwner},
      {"operation_metrics", "TEXT"},
      {.name = "migration_id", .type = "TEXT", .lookup = true},
      {"engine_info", "TEXT"},
      {.name = "user_name", .type = "TEXT", .share = Share::kOwner},
      {.name = "actor", .type = "TEXT", .share = Share::kOwner},
      {.name = "revision", .type = "INTEGER", .hidden = true, .share = Share::kOwner},
      {.name = "table_id", .type = "TEXT", .hidden = true, .lookup = true, .share = Share::kOwner},
      {.name = "columns", .type = "TEXT", .hidden = true, .share = Share::kOwner}};
}

// The same through renames, and different in any other history.
std::string GlobalTableId(const Snapshot& snapshot, TableId table) {
  return fmt::format("{}-{}", HistoryId(snapshot.store()), table);
}

class VersionCursor final : public Rows {
 public:
  VersionCursor(Snapshot snapshot, VersionList versions, std::map<TableId, std::string> names)
      : snapshot_(std::move(snapshot)), versions_(std::move(versions)), names_(std::move(names)) {}

  bool Next() override {
    auto next = versions_.Next();
    if (!next) return false;
    version_ = *std::move(next);
    return true;
  }

  Value Get(size_t column) override {
    const std::string& name = columns_[column].name;
    if (name == "table_name") return names_.at(version_.table);
    if (name == "version") return version_.number;
    if (name == "revision") return version_.commit;
    if (name == "timestamp") return FormatInstant(version_.at);
    if (name == "operation") return version_.operation;
    if (name == "operation_parameters") return ParametersOf(commit());
    if (name == "operation_metrics") return MetricsOf(version_);
    if (name == "migration_id") return TextUnlessEmpty(commit().migration_id);
    if (name == "table_id") return GlobalTableId(snapshot_, version_.table);
    if (name == "columns") return Dump(ColumnsThen(snapshot_, version_));
    if (name == "engine_info") return "datanotes";
    return JsonField(DetailsOf(commit()), name);
  }

 private:
  const Commit& commit() {
    if (commit_.id != version_.commit) {
      commit_ = FindCommit(snapshot_.store(), version_.commit).value_or(Commit());
    }
    return commit_;
  }

  std::vector<FunctionColumn> columns_ = VersionColumns();
  Snapshot snapshot_;
  VersionList versions_;
  std::map<TableId, std::string> names_;
  Version version_;
  Commit commit_;
};

// `table` and `by` are the original engine's names for two of these, and keywords in SQL.
std::vector<FunctionColumn> MigrationColumns() {
  return {{.name = "migration_id", .type = "TEXT", .lookup = true},
          {"op", "TEXT"},
          {"summary", "TEXT"},
          {"table_name", "TEXT"},
          InstantColumn("executed_at"),
          {"notes_changed", "INTEGER"},
          {"files_changed", "INTEGER"},
          {"files_failed", "INTEGER"},
          {"undone", "INTEGER"},
          {"undoes", "TEXT"},
          {"actor", "TEXT"},
          {"undoable", "INTEGER"},
          {"tables", "TEXT"},
          {.name = "table", .type = "TEXT", .hidden = true},
          {.name = "by", .type = "TEXT", .hidden = true},
          {.name = "revision", .type = "INTEGER", .hidden = true}};
}

// Those of the commits `oldest` to `newest` that are migrations and have not expired.
class MigrationCursor final : public Rows {
 public:
  MigrationCursor(Snapshot snapshot, CommitId oldest, CommitId newest)
      : snapshot_(std::move(snapshot)), oldest_(oldest), newest_(newest) {}

  bool Next() override {
    auto next = newest_ >= oldest_ ? LastMigration(snapshot_.store(), newest_) : std::nullopt;
    if (!next || next->at < expiry_) return false;
    commit_ = *std::move(next);
    newest_ = commit_.id - 1;
    scope_.reset();
    return true;
  }

  Value Get(size_t column) override {
    const std::string& name = columns_[column].name;
    Store& store = snapshot_.store();
    if (name == "migration_id") return commit_.migration_id;
    if (name == "revision") return commit_.id;
    if (name == "op") return commit_.op;
    if (name == "summary") return JsonField(DetailsOf(commit_), name);
    if (name == "executed_at") return FormatInstant(commit_.at);
    if (name == "files_failed") return int64_t{0};  // A commit is whole or absent.
    if (name == "undoable") return int64_t{commit_.undoable ? 1 : 0};
    if (name == "undone") {
      return int64_t{History(snapshot_).StandingUndo(commit_.id) ? 1 : 0};
    }
    if (name == "undoes") {
      return TextUnlessEmpty(
          fmt::format("{}", fmt::join(MigrationsUndoneBy(store, commit_.id), ",")));
    }
    if (name == "actor" || name == "by") return JsonField(DetailsOf(commit_), "actor");
    return commit_.undoable ? FromScope(name) : Value();
  }

 private:
  Value FromScope(const std::string& name) {
    if (!scope_) scope_ = ScopeOf(snapshot_, commit_);
    if (name == "notes_changed") return scope_->notes;
    if (name == "files_changed") return scope_->notes + (scope_->metastore ? 1 : 0);
    if (names_.empty()) names_ = AllTableNames(snapshot_);
    if (name != "tables") return scope_->subject != kNoTable ? names_.at(scope_->subject) : Value();
    Json tables = Json::array();
    for (const TableId table : scope_->tables) tables.push_back(names_.at(table));
    return Dump(tables);
  }

  std::vector<FunctionColumn> columns_ = MigrationColumns();
  Snapshot snapshot_;
  CommitId oldest_;
  CommitId newest_;
  Instant expiry_ = Now() - kUndoDays * kDayMs;
  std::map<TableId, std::string> names_;
  Commit commit_;
  std::optional<MigrationScope> scope_;
};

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
  if (const auto id = HintFor<std::string>(lookups, "table_id")) {
    std::erase_if(names,
                  [&](const auto& entry) { return GlobalTableId(snapshot, entry.first) != *id; });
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
  return std::make_unique<VersionCursor>(snapshot, std::move(versions), std::move(names));
}

std::unique_ptr<Rows> ListMigrations(Session& session, const Arguments& /*arguments*/,
                                     const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const auto id = HintFor<std::string>(lookups, "migration_id");
  if (!id) return std::make_unique<MigrationCursor>(snapshot, 1, snapshot.head().commit);
  const auto only = History(snapshot).FindMigration(*id);
  if (!only) return ListRows({});
  return std::make_unique<MigrationCursor>(snapshot, only->id, only->id);
}

Value LatestRevision(Session& session, const Arguments& /*arguments*/) {
  return session.database().ReadWithStore().head().commit;
}

}  // namespace

void AddCommitHistoryFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "datanotes_revision",
                       .summary = "The number of the vault's latest commit, by SQL or by hand.",
                       .example = "SELECT datanotes_revision();"},
       .call = LatestRevision});
  functions.tables.push_back(
      {.declaration = {.name = "describe_history",
                       .optional = {"table"},
                       .summary = "The kept versions of a table, or of all tables, newest first.",
                       .example = "SELECT version, operation FROM describe_history('film');"},
       .share = Share::kHistory,
       .columns = VersionColumns(),
       .rows = DescribeHistory});
  functions.tables.push_back(
      {.declaration = {.name = "list_migrations",
                       .summary = "The commits made through SQL in the last 90 days, newest first.",
                       .example =
                           "SELECT op, table_name, notes_changed, undone FROM list_migrations;"},
       .columns = MigrationColumns(),
       .rows = ListMigrations});
}

}  // namespace datanotes
