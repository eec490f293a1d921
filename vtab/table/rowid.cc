#include "vtab/table/rowid.h"

#include <limits>
#include <variant>

namespace datanotes {
namespace {

constexpr int64_t kNoteIds = int64_t{1} << 32;
// In a numbered table the stand-ins start here, and the past lies below. A key as low as a stand-in
// gets one too.
constexpr int64_t kFirstStandIn = -2 * kNoteIds;
constexpr int64_t kLeastKey = kFirstStandIn + kNoteIds;

bool MayBeRowid(const Cell& key) {
  const auto* number = std::get_if<int64_t>(&key);
  return number != nullptr && *number >= kLeastKey;
}

}  // namespace

int64_t RowidOf(const Snapshot& snapshot, const Table& table, const NoteRef& row) {
  if (!table.number_column) return row.id();
  const Cell key = row.cell(*table.number_column);
  return MayBeRowid(key) && snapshot.Holding(table, *table.number_column, key, 2).size() == 1
             ? std::get<int64_t>(key)
             : kFirstStandIn + row.id();
}

std::optional<NoteRef> RowWithRowid(const Snapshot& snapshot, const Table& table, int64_t rowid) {
  if (table.number_column && rowid >= kLeastKey) {
    const auto rows = snapshot.Holding(table, *table.number_column, rowid, 2);
    return rows.size() == 1 ? std::optional(rows.front()) : std::nullopt;
  }
  auto row = snapshot.Find(static_cast<NoteId>(rowid));  // Its low bits.
  return row && snapshot.TableOf(*row) == &table && RowidOf(snapshot, table, *row) == rowid
             ? row
             : std::nullopt;
}

int64_t PastRowid(const Table& table, int64_t tag, NoteId note) {
  if (!table.number_column) return tag * kNoteIds + note;
  constexpr int64_t kTags = (kFirstStandIn - std::numeric_limits<int64_t>::min()) / kNoteIds;
  return std::numeric_limits<int64_t>::min() + tag % kTags * kNoteIds + note;
}

bool IsPastRowid(const Table& table, int64_t rowid) {
  return table.number_column ? rowid < kFirstStandIn : rowid < 0 || rowid >= kNoteIds;
}

bool RowidsFollowKeys(const Snapshot& snapshot, const Table& table, const TableRows& rows) {
  const size_t column = table.number_column.value();
  if (rows.segment_size() > 0) {
    const CodedColumn& keys = rows.SegmentColumn(column);
    const size_t distinct = keys.code_count() - 1;
    if (distinct + keys.RowsWith(0, 1).size() != rows.segment_size() ||
        (distinct > 0 && !MayBeRowid(keys.Decode(1)))) {
      return false;
    }
  }
  for (uint32_t record = 0; record < rows.record_count(); ++record) {
    const NoteRef row = rows.note(record | TableRows::kRecordBit);
    if (!IsNull(row.cell(column)) && RowidOf(snapshot, table, row) < kLeastKey) return false;
  }
  return true;
}

}  // namespace datanotes
