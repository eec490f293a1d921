#include "journal/history/table_history.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/history/history.h"
#include "journal/history/past.h"
#include "journal/history/past_catalog.h"
#include "journal/history/states_by_value.h"
#include "journal/sqlite/collation.h"
#include "journal/store/note_states.h"
#include "journal/store/texts/texts.h"
#include "vault/schema/row_json.h"

namespace datanotes {
namespace {

// The catalog after `version` or, if that dropped the table, just before.
std::shared_ptr<const Catalog> CatalogOfVersion(const Snapshot& snapshot, const Version& version) {
  auto catalog = PastCatalog(snapshot, version.commit);
  if (catalog->Find(version.table) == nullptr) catalog = PastCatalog(snapshot, version.commit - 1);
  Ensure(catalog->Find(version.table) != nullptr);
  return catalog;
}

// The newest catalog that has the table, which has kept versions.
std::shared_ptr<const Catalog> LastCatalogWith(const Snapshot& snapshot, TableId table) {
  if (snapshot.catalog().Find(table) != nullptr) return snapshot.shared_catalog();
  if (const auto last = History(snapshot).LastVersion(table)) {
    return CatalogOfVersion(snapshot, *last);
  }
  Fail(Code::kInvalid, "{} was dropped, and none of its history is kept",
       snapshot.catalog().NameOf(table));
}

// Gives each property the name of the column that it is today. `keys` is as Catalog::KeysAt gives.
void FollowRenames(Note& note, const Table& table, std::span<const std::string> keys) {
  if (keys.empty()) return;
  std::vector<Property> renamed;
  for (Property& property : note.properties) {
    const auto key = std::ranges::find_if(
        keys, [&](const std::string& old) { return !old.empty() && SameName(old, property.key); });
    if (key != keys.end()) {
      property.key = table.columns[static_cast<size_t>(key - keys.begin())].name;
    } else if (table.FindColumn(property.key)) {
      continue;  // Another column has taken this name since.
    }
    if (std::ranges::find(renamed, property.key, &Property::key) == renamed.end()) {
      renamed.push_back(std::move(property));
    }
  }
  note.properties = std::move(renamed);
}

// The kept version that first has `state` as a row, if any has. `first` is the oldest.
std::optional<Version> VersionThatBrings(const Snapshot& snapshot, const State& state,
                                         const Version& first) {
  if (state.table != first.table) return std::nullopt;
  const auto before = LastVersion(snapshot.store(), state.table, state.since - 1);
  auto version = before ? History(snapshot).FindVersion(state.table, before->number + 1) : first;
  const bool has_it = version && version->commit >= state.since &&
                      (state.until == 0 || state.until > version->commit);
  return has_it ? version : std::nullopt;
}

// Those of `states` that a kept version of the table brings.
BroughtStates BroughtOf(const Snapshot& snapshot, TableId table, const std::set<StateId>& states) {
  Store& store = snapshot.store();
  BroughtStates brought;
  store.Read([&] {
    const auto first = History(snapshot).FirstVersion(table);
    if (!first) return;
    for (const StateId id : states) {
      CheckInterrupt();
      auto state = FindState(store, id);
      if (auto version = state ? VersionThatBrings(snapshot, *state, *first) : std::nullopt) {
        brought.emplace_back(*std::move(state), *std::move(version));
      }
    }
  });
  return brought;
}

}  // namespace

std::map<TableId, std::string> AllTableNames(const Snapshot& snapshot) {
  std::map<TableId, std::string> names;
  for (TableName& entry : History(snapshot).TableNames()) {
    names[entry.table] = std::move(entry.name);
  }
  for (const auto& [name, table] : snapshot.catalog().names()) names[table] = name;
  return names;
}

Json ColumnsThen(const Snapshot& snapshot, const Version& version) {
  return ColumnsToCopy(*CatalogOfVersion(snapshot, version)->Find(version.table));
}

std::optional<Version> VersionList::Next() {
  if (next_.empty()) return std::nullopt;
  const Entry entry = next_.top();
  next_.pop();
  const Version& version = entry.version;
  if (entry.earlier_too) {
    auto earlier =
        FindVersion(snapshot_.store(), version.table, version.number - 1, version.commit);
    if (earlier) Add(*std::move(earlier), true);
  }
  return version;
}

ChangeList::ChangeList(Snapshot snapshot, VersionChanges first, int64_t last)
    : snapshot_(std::move(snapshot)), changes_(std::move(first)), last_(last) {}

std::optional<StateChange> ChangeList::Next() {
  std::optional<StateChange> change;
  snapshot_.store().Read([&] {
    for (change = changes_.Next(); !change && version().number < last_; change = changes_.Next()) {
      CheckInterrupt();
      changes_ =
          VersionChanges(snapshot_, GetVersion(snapshot_, version().table, version().number + 1));
    }
  });
  return change;
}

std::optional<ChangeList> RowHistoryOf(const Snapshot& snapshot, TableId table,
                                       std::optional<int64_t> only) {
  const auto first = History(snapshot).FirstVersion(table);
  const auto last = History(snapshot).LastVersion(table);
  if (!first || !last) return std::nullopt;
  if (only && (*only < first->number || *only > last->number)) return std::nullopt;
  VersionChanges start = only > first->number
                             ? VersionChanges(snapshot, GetVersion(snapshot, table, *only))
                             : VersionChanges::FromNothing(snapshot, *first);
  return ChangeList(snapshot, std::move(start), only.value_or(last->number));
}

BroughtStates RowHistoryAt(const Snapshot& snapshot, TableId table, std::string_view path) {
  std::set<StateId> states;
  if (const auto present = snapshot.AtExactPath(path)) states.insert(present->header().state);
  for (const StateId id : snapshot.DisplacedStates()) {
    const auto state = FindState(snapshot.store(), id);
    if (state && state->path == path) states.insert(id);
  }
  for (const StateId id : StatesEndedAtPath(snapshot.store(), path)) states.insert(id);
  return BroughtOf(snapshot, table, states);
}

std::optional<BroughtStates> RowHistoryWithId(const Snapshot& snapshot, TableId table,
                                              const Cell& id) {
  const Table* live = snapshot.catalog().Find(table);
  if (live == nullptr) return std::nullopt;
  const size_t cell = live->FindColumn("id").value_or(live->id_cell());
  // Only such values are equal just if they are spelled alike.
  const Column& column = live->ColumnOfCell(cell);
  const bool plain = std::holds_alternative<int64_t>(id)
                         ? column.type.type == Type::kInteger
                         : !IsNumeric(column.type.type) && !CollationOf(column).rank;
  const auto states = plain ? StatesWithValue(snapshot, *live, cell, id) : std::nullopt;
  return states ? std::optional(BroughtOf(snapshot, table, *states)) : std::nullopt;
}

std::optional<RowEnd> EndOfRow(const Snapshot& snapshot, const State& state) {
  if (state.until == 0 || state.until > snapshot.head().commit) return std::nullopt;
  const auto last = LastVersion(snapshot.store(), state.table, state.until - 1);
  if (!last) Fail(Code::kInvalid, "that version was vacuumed while it was being read");
  const auto next = History(snapshot).FindVersion(state.table, last->number + 1);
  return RowEnd{last->number + 1, next ? next->at : last->ended.value_or(last->at)};
}

PastRowReader::PastRowReader(const Snapshot& snapshot, TableId table)
    : snapshot_(snapshot),
      catalog_(LastCatalogWith(snapshot, table)),
      table_(catalog_->Find(table)) {}

void PastRowReader::MoveTo(State state, CommitId commit) {
  commit_ = commit;
  state_ = std::move(state);
  record_.reset();
}

bool PastRowReader::MoveToNext(ChangeList& changes) {
  auto change = changes.Next();
  while (change && !change->after) change = changes.Next();
  if (!change) return false;
  MoveTo(*std::move(change->after), changes.version().commit);
  return true;
}

Cell PastRowReader::cell(size_t column) {
  if (!record_) {
    if (!columns_.contains(commit_)) {
      if (columns_.size() > 1) columns_.erase(columns_.begin());
      columns_[commit_] = ColumnsAt(snapshot_, *catalog_, state_.table, commit_);
    }
    record_ = LoadFront(*catalog_, snapshot_.store(), state_, columns_[commit_]);
  }
  Ensure(column < record_->cells.size());
  return record_->cells[column];
}

std::string PastRowReader::body() const {
  return ReadText(snapshot_.store(), state_.body.value_or(0));
}

Json PastRowReader::row() const {
  const std::string front = ReadText(snapshot_.store(), state_.front);
  Note note = ParseNote(front);
  FollowRenames(note, *table_, catalog_->KeysAt(*table_, commit_));
  return RowJson(note, table_);
}

Json PastRowReader::row_then() const {
  const auto catalog = PastCatalog(snapshot_, commit_);
  const Table* table = catalog->Find(state_.table);
  Ensure(table != nullptr);
  return RowToCopy(*table, state_.path,
                   LoadFront(*catalog, snapshot_.store(), state_, {}).cells.All());
}

}  // namespace datanotes
