// Reading the history of rows: their changes and states.

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "functions/families.h"
#include "journal/history/past.h"
#include "journal/history/past_catalog.h"
#include "journal/history/table_history.h"
#include "journal/history/version_changes.h"
#include "journal/store/log.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// What both functions say of one state of a row.
class PastRowCursor : public Rows {
 public:
  PastRowCursor(const Snapshot& snapshot, TableId table, std::vector<FunctionColumn> columns)
      : columns_(std::move(columns)), row_(snapshot, table) {}

  Value Get(size_t column) final {
    const std::string& name = columns_[column].name;
    if (name == "path") return row_.state().path;
    if (name == "row") return Dump(row_.row());
    if (name == "body") return Body();
    if (name != "id") return GetOwn(name);
    return Own(row_.cell(row_.table().id_cell()));
  }

  // As in the table itself, the user's column wins a name, and ours gains a leading underscore.
  Value GetNamed(const std::string& name) final {
    if (const auto theirs = row_.table().FindColumn(name)) return Own(row_.cell(*theirs));
    for (std::string_view rest = name;; rest.remove_prefix(1)) {
      const auto ours = std::ranges::find(columns_, rest, &FunctionColumn::name);
      if (ours != columns_.end()) return Get(static_cast<size_t>(ours - columns_.begin()));
      if (!rest.starts_with('_')) return Own(row_.cell(row_.table().GetColumn(name)));
    }
  }

 protected:
  virtual Value GetOwn(const std::string& name) = 0;
  PastRowReader& row() { return row_; }

 private:
  std::string Body() const {
    if (row_.state().body) return row_.body();
    Fail(Code::kInvalid,
         "the earlier body of '{}' was vacuumed; leave out `body`, or start one version later",
         row_.state().path);
  }

  std::vector<FunctionColumn> columns_;
  PastRowReader row_;
};

// What the oldest version after a vacuum changed, while the feed still keeps the rows before it.
std::optional<std::deque<StateChange>> ChangesOfOldest(const Snapshot& snapshot,
                                                       const Version& version) {
  Store& store = snapshot.store();
  if (version.number == 0 || version.updated + version.deleted == 0 ||
      FindVersion(store, version.table, version.number - 1, version.commit)) {
    return std::nullopt;
  }
  // After a gap in history, a version holds more than its own commit did.
  const auto catalog = PastCatalog(snapshot, version.commit - 1);
  const Table* before = catalog->Find(version.table);
  if (before == nullptr || !before->history) return std::nullopt;
  return KeptChangesOf(store, version);
}

std::vector<FunctionColumn> ChangeColumns() {
  return {{"_change_type", "TEXT"},
          {.name = "_commit_version", .type = "INTEGER", .lookup = true},
          InstantColumn("_commit_timestamp"),
          {"_operation", "TEXT"},
          {"id", "TEXT"},
          {"path", "TEXT"},
          {.name = "row", .type = "TEXT", .front_matter = true},
          {.name = "body", .type = "TEXT", .hidden = true, .share = Share::kBodies},
          {.name = "_row_then", .type = "TEXT", .hidden = true, .share = Share::kOwner}};
}

class ChangeCursor final : public PastRowCursor {
 public:
  ChangeCursor(const Snapshot& snapshot, Version start, int64_t end, bool from_empty)
      : PastRowCursor(snapshot, start.table, ChangeColumns()),
        snapshot_(snapshot),
        start_(std::move(start)),
        end_(end) {
    if (from_empty) {
      changes_.emplace(snapshot, VersionChanges::FromNothing(snapshot, start_), end);
    } else if (auto oldest = ChangesOfOldest(snapshot, start_)) {
      oldest_ = *std::move(oldest);
    } else {
      changes_.emplace(snapshot, VersionChanges(snapshot, start_), end);
    }
  }

  bool Next() override {
    if (postimage_) return Show("update_postimage", *std::exchange(postimage_, std::nullopt));
    auto change = NextChange();
    if (!change) return false;
    if (!change->before) return Show("insert", *std::move(change->after));
    postimage_ = std::move(change->after);
    return Show(postimage_ ? "update_preimage" : "delete", *std::move(change->before));
  }

 private:
  std::optional<StateChange> NextChange() {
    if (!oldest_.empty()) {
      StateChange change = std::move(oldest_.front());
      oldest_.pop_front();
      return change;
    }
    if (!changes_ && start_.number < end_) {
      const Version next = GetVersion(snapshot_, start_.table, start_.number + 1);
      changes_.emplace(snapshot_, VersionChanges(snapshot_, next), end_);
    }
    return changes_ ? changes_->Next() : std::nullopt;
  }

  bool Show(std::string_view type, State state) {
    type_ = type;
    const bool replaced = type == "update_preimage" || type == "delete";
    const CommitId commit = replaced ? state.until - 1 : version().commit;
    row().MoveTo(std::move(state), commit);
    return true;
  }

  const Version& version() const { return changes_ ? changes_->version() : start_; }

  Value GetOwn(const std::string& name) override {
    if (name == "_change_type") return std::string(type_);
    if (name == "_commit_version") return version().number;
    if (name == "_commit_timestamp") return FormatInstant(version().at);
    if (name == "_row_then") return Dump(row().row_then());
    return version().operation;
  }

  Snapshot snapshot_;
  Version start_;
  int64_t end_;
  std::deque<StateChange> oldest_;
  std::optional<ChangeList> changes_;
  std::string_view type_;
  std::optional<State> postimage_;
};

std::vector<FunctionColumn> RowStateColumns() {
  return {{.name = "id", .type = "TEXT", .lookup = true, .lookup_if_named = true},
          {.name = "path", .type = "TEXT", .lookup = true},
          {.name = "row", .type = "TEXT", .front_matter = true},
          {.name = "from_version", .type = "INTEGER", .lookup = true},
          {"to_version", "INTEGER"},
          InstantColumn("valid_from"),
          InstantColumn("valid_to"),
          {.name = "body", .type = "TEXT", .hidden = true, .share = Share::kBodies}};
}

// States of rows, each with the version that brought it.
class RowStateCursor : public PastRowCursor {
 public:
  RowStateCursor(const Snapshot& snapshot, TableId table)
      : PastRowCursor(snapshot, table, RowStateColumns()), snapshot_(snapshot) {}

 private:
  virtual const Version& version() const = 0;

  Value GetOwn(const std::string& name) final {
    if (name == "from_version") return version().number;
    if (name == "valid_from") return FormatInstant(version().at);
    const auto end = EndOfRow(snapshot_, row().state());
    if (!end) return {};
    return name == "to_version" ? Value(end->version) : Value(FormatInstant(end->at));
  }

  Snapshot snapshot_;
};

class StatesOfChanges final : public RowStateCursor {
 public:
  StatesOfChanges(const Snapshot& snapshot, ChangeList changes)
      : RowStateCursor(snapshot, changes.version().table), changes_(std::move(changes)) {}

  bool Next() override { return row().MoveToNext(changes_); }

 private:
  const Version& version() const override { return changes_.version(); }

  ChangeList changes_;
};

class ListedStates final : public RowStateCursor {
 public:
  ListedStates(const Snapshot& snapshot, TableId table, BroughtStates states)
      : RowStateCursor(snapshot, table), states_(std::move(states)) {}

  bool Next() override {
    if (given_ == states_.size()) return false;
    auto& [state, version] = states_[given_++];
    row().MoveTo(std::move(state), version.commit);
    return true;
  }

 private:
  const Version& version() const override { return states_[given_ - 1].second; }

  BroughtStates states_;
  size_t given_ = 0;
};

std::unique_ptr<Rows> TableChanges(Session& session, const Arguments& arguments,
                                   const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const TableId table = TableWithHistory(snapshot, arguments.Text("table"));
  auto versions = VersionsBetween(snapshot, table, arguments.Get("start"), arguments.Get("end"));
  if (!versions) return ListRows({});
  Version& start = versions->first;
  int64_t end = versions->second.number;
  bool from_empty = arguments.Flag("from_empty");
  if (const auto only = HintFor<int64_t>(lookups, "_commit_version")) {
    if (*only < start.number || *only > end) return ListRows({});
    from_empty = from_empty && *only == start.number;
    start = GetVersion(snapshot, table, end = *only);
  }
  return std::make_unique<ChangeCursor>(snapshot, std::move(start), end, from_empty);
}

std::unique_ptr<Rows> RowHistory(Session& session, const Arguments& arguments,
                                 const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const TableId table = TableWithHistory(snapshot, arguments.Text("table"));
  const auto only = HintFor<int64_t>(lookups, "from_version");
  std::optional<BroughtStates> states;
  if (const auto path = HintFor<std::string>(lookups, "path")) {
    states = RowHistoryAt(snapshot, table, *path);
  } else if (const auto id = lookups.find("id"); id != lookups.end() && !only) {
    states = RowHistoryWithId(snapshot, table, Borrow(id->second));
  }
  if (states && states->empty()) return ListRows({});
  if (states) return std::make_unique<ListedStates>(snapshot, table, *std::move(states));
  auto changes = RowHistoryOf(snapshot, table, only);
  if (!changes) return ListRows({});
  return std::make_unique<StatesOfChanges>(snapshot, *std::move(changes));
}

}  // namespace

void AddRowHistoryFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "table_changes",
                       .required = {"table", "start"},
                       .optional = {"end"},
                       .options = {"from_empty"},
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
}

}  // namespace datanotes
