#include "vtab/table/cursor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "journal/history/history.h"
#include "journal/history/past.h"
#include "journal/snapshot/keys.h"
#include "vtab/host/guest.h"
#include "vtab/host/host_sql.h"
#include "vtab/table/rowid.h"
#include "vtab/table/seek.h"
#include "vtab/time_guard/in_list.h"

namespace datanotes {
namespace {

// A value that this many rows share is quicker to scan for.
constexpr size_t kMostCandidates = 32;
constexpr size_t kLookupsWorthView = 256;
// Seeking ever more rows costs a few times those that are read, or else a part of what a view will.
constexpr size_t kSeekGrowth = 4;

// The one number of a numeric column that may equal `value`, or NULL. 4 and 4.0 are one key only
// once both are of the column's type.
Cell NumberOfType(Type type, const Cell& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return type == Type::kNumber ? Cell(static_cast<double>(*integer)) : value;
  }
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr || !std::isfinite(*real)) return {};
  if (type == Type::kNumber) return value;
  constexpr double kPastIntegers = 0x1p63;
  return *real >= -kPastIntegers && *real < kPastIntegers ? Cell(static_cast<int64_t>(*real))
                                                          : Cell();
}

// The notes that may have `value` in a keyed column, the path or the rowid; kMostCandidates at
// most.
std::vector<NoteRef> Candidates(const Snapshot& snapshot, const Table& table, size_t column,
                                const Cell& value) {
  std::optional<NoteRef> note;
  if (column == TableRows::kPathColumn) {
    note = snapshot.AtExactPath(std::get<std::string_view>(value));
  } else if (column == TableRows::kRowidColumn) {
    const Cell rowid = NumberOfType(Type::kInteger, value);
    const auto* id = std::get_if<int64_t>(&rowid);
    if (id != nullptr) note = RowWithRowid(snapshot, table, *id);
  } else if (const Type type = table.ColumnOfCell(column).type.type; IsNumeric(type)) {
    return snapshot.Holding(table, column, NumberOfType(type, value), kMostCandidates);
  } else {
    return snapshot.Holding(table, column, value, kMostCandidates);
  }
  return note ? std::vector{*std::move(note)} : std::vector<NoteRef>();
}

bool IsLookup(const NoteTable& table, const Term& term) {
  return term.op == SQLITE_INDEX_CONSTRAINT_EQ && !term.nocase &&
         (term.field < 0 || table.fields[static_cast<size_t>(term.field)].keyed);
}

// `SET id = id - 1` needs the rows in the order in which it would meet a plain table's.
bool MayRenumber(const NoteTable& table, const Binding& binding, const ScanPlan& plan) {
  const auto finds_one = [&](const Term& term) { return IsLookup(table, term) && !term.in; };
  return binding.table->number_column && std::ranges::none_of(plan.terms, finds_one) &&
         sqlite3_txn_state(table.session->connection(), nullptr) == SQLITE_TXN_WRITE &&
         SteppedStatement(table.session->connection(), true) != nullptr;
}

// Beside a lookup they are not worth the asking.
void DistrustOuterTerms(const NoteTable& table, ScanPlan& plan) {
  const auto is_lookup = [&](const Term& term) { return IsLookup(table, term); };
  if (std::any_of(plan.terms.begin(), plan.terms.end(), MayBeOuterTerm) &&
      (std::any_of(plan.terms.begin(), plan.terms.end(), is_lookup) ||
       MayRunOuterJoin(table.session->connection()))) {
    for (Term& term : plan.terms) term.ignored = MayBeOuterTerm(term);
  }
}

void DistrustCollatedLists(const NoteTable& table, const char* text, ScanPlan& plan) {
  for (Term& term : plan.terms) {
    if (!term.in || term.field < 0 || term.field == table.version_field) continue;
    term.ignored = !IsNumeric(table.fields[static_cast<size_t>(term.field)].type) &&
                   !ListsCompareAsDeclared(table.session->connection(), text);
  }
}

std::vector<SortKey> SortKeysOf(const NoteTable& table, const Binding& binding,
                                const ScanPlan& plan) {
  std::vector<SortKey> keys;
  for (const auto [place, descending] : plan.order) {
    SortKey& key = keys.emplace_back(SortKey{{TableRows::kRowidColumn, descending}});
    if (place < 0) continue;
    const auto index = static_cast<size_t>(place);
    const Field& field = table.fields[index];
    key.column = field.is_cell ? table.ColumnOf(binding, index) : TableRows::kPathColumn;
    key.rank = field.collation.rank ? &field.collation.rank : nullptr;
  }
  // Rows come in that order as it is.
  if (!keys.empty() && keys.back().column == TableRows::kPathColumn && !keys.back().descending) {
    keys.pop_back();
  }
  return keys;
}

}  // namespace

Value ReadField(const NoteTable& table, const Binding& binding, const Snapshot& snapshot,
                const NoteRef& note, size_t field) {
  if (table.fields[field].is_cell) return Own(note.cell(table.ColumnOf(binding, field)));
  switch (table.fields[field].role) {
    case Field::Role::kPath:
      return std::string(note.path());
    case Field::Role::kBody:
      return snapshot.Body(note);
    case Field::Role::kProperties:
      return snapshot.Properties(note);
    default:
      return {};
  }
}

Value ReadPresentTime(NoteTable& table, const Binding& binding, const Snapshot& snapshot,
                      Field::Role role) {
  if (!binding.table->history || !table.session->database().engine().has_store()) return {};
  const auto last = History(snapshot).LastVersion(binding.id);
  if (!last) return {};
  return role == Field::Role::kVersion ? Value(last->number) : Value(FormatInstant(last->at));
}

NoteCursor::NoteCursor(NoteTable& table)
    : sqlite3_vtab_cursor{},
      table_(table),
      hold_(*table.session),
      snapshot_(table.session->database().StateOf(table.full_name)),
      binding_(table.BindToRead(snapshot_)) {
  table.session->database().DependOn(snapshot_, binding_->id);
}

void NoteCursor::Adopt(const char* plan) {
  using Time = ScanPlan::Time;
  plan_ = ParsePlan(plan);
  // A statement that a function of the UPDATE runs would find that one's scan open.
  if (!plan_.uses_all || table_.session->database().holders() > 1 ||
      !RunsNewPlainUpdate(table_.session->connection(), table_.time_columns)) {
    DistrustOuterTerms(table_, plan_);
    DistrustCollatedLists(table_, plan, plan_);
    if (plan_.time == Time::kUnsure || plan_.time == Time::kUnusable) {
      RequireHarmlessUse(table_.session->connection(), table_.time_columns);
    }
  }
  // SQLite's own sort keeps the order of the ties that it is given.
  if (plan_.order.empty() &&
      (MayRenumber(table_, *binding_, plan_) || SortsUntold(table_.session->connection(), plan))) {
    plan_.order.push_back({.field = -1});
  }
  order_ = SortKeysOf(table_, *binding_, plan_);
  travels_ = plan_.time != Time::kPresent && plan_.time != Time::kUnsure;
  if (binding_->table->number_column && !travels_ && !order_.empty() &&
      order_.back().column == TableRows::kRowidColumn) {
    order_.back().rowid = [this](const NoteRef& row) {
      return RowidOf(snapshot_, *binding_->table, row);
    };
  }
  walk_ = {};
  plan_text_ = plan;
}

void NoteCursor::Filter(const char* plan, sqlite3_value** operands) {
  at_ = count_ = 0;
  has_rest_ = false;
  if (plan != plan_text_) Adopt(plan);
  for (size_t i = 0; i < plan_.terms.size(); ++i) {
    const Term& term = plan_.terms[i];
    if (term.in || term.field < 0 || term.field == table_.version_field) continue;
    if (const Field& field = table_.fields[static_cast<size_t>(term.field)];
        !IsNumeric(field.type)) {
      RequireSoundRowValue(table_.session->connection(), plan, field.name, operands[i]);
    }
  }
  ++filters_;
  if (travels_) walk_.Start(table_, snapshot_, binding_->id, plan_, operands);
  conditions_.Set(table_, *binding_, plan_, operands, travels_ || !order_.empty());
  if (conditions_.impossible()) return;
  if (travels_) return NextVersion();
  const ColumnTest* keyed = conditions_.keyed();
  if (keyed != nullptr && WorthLookingUp(*keyed) && LookUp(*keyed)) return;
  const bool seeks = WorthSeeking(0);
  if (seeks && ShowMatches(kMostCandidates)) return;
  if (const auto body = conditions_.body(); body && ShowByBody(*body)) return;
  if (seeks) {
    // The rest are tested after xFilter has returned.
    if (order_.empty()) conditions_.Set(table_, *binding_, plan_, operands, true);
    if (ShowFirst()) return;
  }
  ShowAll();
}

void NoteCursor::ScanPresent() {
  if (!view_ || view_version_ != -1) view_ = snapshot_.ScanRows(binding_->id);
  view_version_ = -1;
  Scan();
}

void NoteCursor::Continue() {
  if (!std::exchange(has_rest_, false)) return NextVersion();
  if (ShowFirst()) return;
  const NoteRef last = found_.back();
  ShowAll();
  while (!Eof() && !SortsBefore(order_, last, note())) ++at_;
}

void NoteCursor::NextVersion() {
  while (Eof() && walk_.Next(snapshot_)) {
    CheckInterrupt();
    if (!view_ || view_version_ != walk_.version().number)
      view_ = ScanRowsAt(snapshot_, walk_.version());
    view_version_ = walk_.version().number;
    Scan();
  }
}

// A view is quicker to ask, but costs as much to make as the table has changed, or is large.
bool NoteCursor::WorthLookingUp(const ColumnTest& keyed) const {
  if (keyed.column == TableRows::kRowidColumn) return true;
  return filters_ + keyed.operands.size() < kLookupsWorthView &&
         (keyed.column == TableRows::kPathColumn ||
          IsKeyed(binding_->table->ColumnOfCell(keyed.column)));
}

bool NoteCursor::LookUp(const ColumnTest& keyed) {
  found_.clear();
  for (const Cell& value : keyed.operands) {
    std::vector<NoteRef> candidates = Candidates(snapshot_, *binding_->table, keyed.column, value);
    if (candidates.size() == kMostCandidates) return false;
    for (NoteRef& note : candidates) {
      if (note.table() == binding_->id) found_.push_back(std::move(note));
    }
  }
  ShowFound();
  return true;
}

bool NoteCursor::WorthSeeking(size_t rows) const {
  return !view_ && filters_ < kLookupsWorthView && binding_->layout == table_.layout &&
         snapshot_.CostOfScan(binding_->id) > rows;
}

bool NoteCursor::ShowMatches(size_t limit) {
  auto rows = SeekMatches(snapshot_, binding_->id, conditions_.list(), limit);
  if (!rows) return false;
  found_ = *std::move(rows);
  ShowFound();
  return true;
}

// Each answer starts with the one before, so the scan keeps its place.
bool NoteCursor::ShowFirst() {
  const size_t at = at_;
  // Under a condition, its matches may be far fewer than the rows that come first.
  const auto worth = [&](size_t limit) {
    return limit <= kMostCandidates * 2 ||
           (conditions_.list().empty() && WorthSeeking(limit * kSeekGrowth));
  };
  for (size_t limit = std::max<size_t>(at, 1) * kSeekGrowth; worth(limit); limit *= kSeekGrowth) {
    auto first = SeekFirst(snapshot_, binding_->id, conditions_.list(), order_, limit);
    if (!first || (first->has_rest && first->rows.size() <= at)) continue;
    found_ = std::move(first->rows);
    ShowFound();
    at_ = at;
    // count(*) steps through the rows without looking at any.
    if (conditions_.list().empty()) count_ = snapshot_.RowCount(binding_->id);
    has_rest_ = first->has_rest && !conditions_.list().empty();
    return true;
  }
  return false;
}

void NoteCursor::ShowAll() {
  for (size_t limit = kMostCandidates * kSeekGrowth; WorthSeeking(limit * kSeekGrowth);
       limit *= kSeekGrowth) {
    if (ShowMatches(limit)) return;
  }
  ScanPresent();
}

void NoteCursor::Reach() {
  if (positions_ != nullptr || at_ < found_.size() || ShowFirst()) return;
  const size_t at = at_;
  ScanPresent();
  at_ = at;
}

// The first asking only scans, which costs no more than the index would.
bool NoteCursor::ShowByBody(std::string_view body) {
  if (!view_ || view_version_ != -1) view_ = snapshot_.ScanRows(binding_->id);
  view_version_ = -1;
  if (table_.view_of_bodies.lock() != view_) {
    table_.view_of_bodies = view_;
    table_.bodies.reset();
    return false;
  }
  if (!table_.bodies) {
    TextIndex<uint32_t> bodies;
    for (const TableRows::Position row : view_->All()) {
      CheckInterrupt();
      bodies.Add(snapshot_.Body(view_->note(row)), row);
    }
    table_.bodies = std::move(bodies);
  }
  found_.clear();
  for (const uint32_t row : table_.bodies->Find(body)) found_.push_back(view_->note(row));
  ShowFound();
  return true;
}

void NoteCursor::ShowFound() {
  if (found_.size() > 1) {
    std::sort(found_.begin(), found_.end(),
              [&](const NoteRef& a, const NoteRef& b) { return SortsBefore(order_, a, b); });
    const auto same = [](const NoteRef& a, const NoteRef& b) { return a.id() == b.id(); };
    found_.erase(std::unique(found_.begin(), found_.end(), same), found_.end());
  }
  positions_ = nullptr;
  at_ = 0;
  count_ = found_.size();
}

void NoteCursor::Sort(std::span<const TableRows::Position> rows) {
  if (!order_.back().rowid) return SortRows(*view_, rows, order_, sorted_);
  const Table& table = *binding_->table;
  if (!rowids_follow_keys_) rowids_follow_keys_ = RowidsFollowKeys(snapshot_, table, *view_);
  if (*rowids_follow_keys_) {
    std::vector<SortKey> keys = order_;
    keys.back().rowid = nullptr;
    keys.insert(keys.end() - 1, SortKey{{*table.number_column, order_.back().descending}});
    return SortRows(*view_, rows, keys, sorted_);
  }
  sorted_.assign(rows.begin(), rows.end());
  std::ranges::sort(
      sorted_, [&](auto a, auto b) { return SortsBefore(order_, view_->note(a), view_->note(b)); });
}

void NoteCursor::Scan() {
  auto rows = scanner_.Select(*view_, conditions_.list());
  if (!order_.empty() && rows.size() > 1) {
    Sort(rows);
    rows = sorted_;
  }
  positions_ = rows.data();
  ahead_.Restart(rows, view_->segment_size(), binding_->table->cell_count());
  at_ = 0;
  count_ = rows.size();
}

int64_t NoteCursor::Rowid() {
  Reach();
  return travels_ ? PastRowid(*binding_->table, walk_.tag(), note().id())
                  : RowidOf(snapshot_, *binding_->table, note());
}

void NoteCursor::Column(sqlite3_context* context, size_t field) {
  Reach();
  const Field::Role role = table_.fields[field].role;
  const bool is_version = role == Field::Role::kVersion;
  if (role == Field::Role::kPath) {
    const NoteRef row = note();
    SetResult(context, row.path(), row.record() ? SQLITE_TRANSIENT : SQLITE_STATIC);
  } else if (role == Field::Role::kProperties && travels_ && table_.session->is_guest()) {
    SetResult(context,
              Borrow(Value(DeclaredProperties(*binding_->table, snapshot_.Properties(note())))));
  } else if (!is_version && role != Field::Role::kTimestamp) {
    SetResult(context, Borrow(ReadField(table_, *binding_, snapshot_, note(), field)));
  } else if (travels_) {
    SetResult(context,
              Borrow(is_version ? Value(walk_.version().number) : Value(walk_.timestamp())));
  } else {
    auto& known = present_time_.at(is_version ? 0 : 1);
    if (!known) known = ReadPresentTime(table_, *binding_, snapshot_, role);
    SetResult(context, Borrow(*known));
  }
}

}  // namespace datanotes
