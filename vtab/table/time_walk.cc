#include "vtab/table/time_walk.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "journal/history/history.h"
#include "journal/history/past.h"
#include "journal/sqlite/values.h"
#include "vtab/time_guard/in_list.h"

namespace datanotes {
namespace {

// Far above any version, and exact as a double.
constexpr double kBeyondVersions = 1e15;

// SQLite would put a text above every version, though it is nearly always meant as a time.
void RefuseText(const Cell& operand) {
  if (!std::holds_alternative<std::string_view>(operand)) return;
  Fail(Code::kInvalid, "'{0}' is not a version; for a time, use WHERE timestamp = '{0}'",
       CutUtf8(ToText(operand), 80));
}

// The operand as a number, or nullopt if it is NULL.
std::optional<double> VersionOperand(sqlite3_value* operand) {
  const Cell cell = NumericCellOf(operand);
  if (IsNull(cell)) return std::nullopt;
  RefuseText(cell);
  const auto* integer = std::get_if<int64_t>(&cell);
  const double number = integer != nullptr ? static_cast<double>(*integer) : std::get<double>(cell);
  return std::clamp(number, -1.0, kBeyondVersions);
}

void RefuseBadPlan(const NoteTable& table, ScanPlan::Time time) {
  const auto& [names, version, timestamp] = table.time_columns;
  const std::string forms =
      fmt::format("WHERE {} = 5, or WHERE {} = '2026-10-12T16:52:36Z'", version, timestamp);
  if (time == ScanPlan::Time::kBoth) {
    Fail(Code::kInvalid, "{} has conditions on both {} and {}; give one: {}", table.full_name,
         version, timestamp, forms);
  }
  if (time == ScanPlan::Time::kTimestampRange) {
    Fail(Code::kInvalid,
         "{0} of {1} can only be compared with =, as in {2}. For a span of time, use WHERE {3} IN "
         "(SELECT version FROM describe_history('{1}') WHERE timestamp >= '2026-10-12')",
         timestamp, table.full_name, forms, version);
  }
  if (time == ScanPlan::Time::kUnusable) {
    Fail(Code::kInvalid,
         "the version of {} must be known before the table is read, which this join does not "
         "allow. Put the table that gives it first, or use {}",
         table.full_name, forms);
  }
}

}  // namespace

void TimeWalk::Start(const NoteTable& table, const Snapshot& snapshot, TableId id,
                     const ScanPlan& plan, sqlite3_value** operands) {
  RefuseBadPlan(table, plan.time);
  table.session->database().engine().RequireStore();
  table_ = id;
  // The terms on time come first.
  size_t count = 0;
  for (const Term& term : plan.terms) {
    if (term.field == table.timestamp_field)
      return StartAt(snapshot, CellOf(operands[count]), true);
    if (term.field != table.version_field) break;
    const bool equal =
        term.op == SQLITE_INDEX_CONSTRAINT_EQ || term.op == SQLITE_INDEX_CONSTRAINT_IS;
    if (equal && !term.in) return StartAt(snapshot, NumericCellOf(operands[count]), false);
    ++count;
  }
  asked_.reset();
  by_timestamp_ = false;
  listed_.reset();
  const auto first = History(snapshot).FirstVersion(id);
  next_ = (first ? *first : GetVersion(snapshot, id, 0)).number;
  last_ = History(snapshot).LastVersion(id).value().number;
  for (size_t i = 0; i < count; ++i) Narrow(plan.terms[i], operands[i]);
}

void TimeWalk::StartAt(const Snapshot& snapshot, const Cell& point, bool is_timestamp) {
  if (!asked_ || Borrow(*asked_) != point) {
    asked_.reset();
    if (!is_timestamp) RefuseText(point);
    version_ = is_timestamp ? GetVersionAt(snapshot, table_, ToText(point))
                            : GetPoint(snapshot, table_, point);
    asked_ = Own(point);
  }
  by_timestamp_ = is_timestamp;
  next_ = last_ = version_->number;
}

void TimeWalk::Narrow(const Term& term, sqlite3_value* operand) {
  if (term.in) {
    std::set<int64_t> listed;
    ForEachItem(operand, [&](sqlite3_value* item) {
      const auto number = static_cast<int64_t>(VersionOperand(item).value_or(-1));
      if (!listed_ || listed_->contains(number)) listed.insert(number);
    });
    listed_ = std::move(listed);
    return;
  }
  const auto number = VersionOperand(operand);
  // SQLite tests these itself, and may offer them from the ON of a LEFT JOIN that keeps our rows.
  if (term.op == SQLITE_INDEX_CONSTRAINT_NE || term.op == SQLITE_INDEX_CONSTRAINT_ISNOT) return;
  if (!number) {
    last_ = -1;
    return;
  }
  const auto floor = static_cast<int64_t>(std::floor(*number));
  const auto ceiling = static_cast<int64_t>(std::ceil(*number));
  switch (term.op) {
    case SQLITE_INDEX_CONSTRAINT_LT:
      last_ = std::min(last_, ceiling - 1);
      break;
    case SQLITE_INDEX_CONSTRAINT_LE:
      last_ = std::min(last_, floor);
      break;
    case SQLITE_INDEX_CONSTRAINT_GT:
      next_ = std::max(next_, floor + 1);
      break;
    default:
      next_ = std::max(next_, ceiling);
  }
}

bool TimeWalk::Next(const Snapshot& snapshot) {
  if (asked_) return next_++ <= last_;
  if (listed_) {
    const auto listed = listed_->lower_bound(next_);
    if (listed == listed_->end()) return false;
    next_ = *listed;
  }
  if (next_ > last_) return false;
  version_ = GetVersion(snapshot, table_, next_++);
  return true;
}

std::string TimeWalk::timestamp() const {
  return by_timestamp_ ? ToText(Borrow(*asked_)) : FormatInstant(version_->at);
}

int64_t TimeWalk::tag() const {
  // Two times may mean one version and yet be two rows, since each reads back as it was given.
  constexpr uint64_t kTimestampTags = uint64_t{1} << 30U;
  if (!by_timestamp_) return version_->number + 1;
  return static_cast<int64_t>(kTimestampTags + Digest(timestamp()) % kTimestampTags);
}

}  // namespace datanotes
