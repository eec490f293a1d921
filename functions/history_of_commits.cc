// The rows of describe_history and list_migrations.

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "functions/history_rows.h"
#include "journal/history/history.h"
#include "journal/history/migration_scope.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"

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
    if (name == "timestamp") return FormatInstant(version_.at);
    if (name == "operation") return version_.operation;
    if (name == "operation_parameters") return ParametersOf(commit());
    if (name == "operation_metrics") return MetricsOf(version_);
    if (name == "migration_id") return TextUnlessEmpty(commit().migration_id);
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

}  // namespace

std::vector<FunctionColumn> VersionColumns() {
  return {{.name = "table_name", .type = "TEXT", .lookup = true},
          {.name = "version", .type = "INTEGER", .lookup = true},
          InstantColumn("timestamp"),
          {"operation", "TEXT"},
          {.name = "operation_parameters", .type = "TEXT", .share = Share::kOwner},
          {"operation_metrics", "TEXT"},
          {.name = "migration_id", .type = "TEXT", .lookup = true},
          {"engine_info", "TEXT"},
          {.name = "user_name", .type = "TEXT", .share = Share::kOwner},
          {.name = "actor", .type = "TEXT", .share = Share::kOwner}};
}

std::unique_ptr<Rows> VersionRows(const Snapshot& snapshot, VersionList versions,
                                  std::map<TableId, std::string> names) {
  return std::make_unique<VersionCursor>(snapshot, std::move(versions), std::move(names));
}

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
          {.name = "by", .type = "TEXT", .hidden = true}};
}

std::unique_ptr<Rows> MigrationRows(const Snapshot& snapshot, CommitId oldest, CommitId newest) {
  return std::make_unique<MigrationCursor>(snapshot, oldest, newest);
}

}  // namespace datanotes
