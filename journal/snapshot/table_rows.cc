#include "journal/snapshot/table_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace datanotes {
namespace {

std::vector<uint32_t> CountTo(uint32_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

TableRows::OwnedColumn::OwnedColumn(std::string encoded, size_t rows)
    : bytes(std::move(encoded)), reader(bytes), column(reader, rows) {}

TableRows::TableRows(std::shared_ptr<const VaultColumns> vault_columns, const Segment* segment,
                     std::vector<uint8_t> hidden,
                     std::vector<std::shared_ptr<const Record>> records)
    : vault_columns_(std::move(vault_columns)),
      segment_(segment),
      hidden_(std::move(hidden)),
      records_(std::move(records)) {
  // Once every row is hidden, the segment's columns may no longer be the table's.
  if (!hidden_.empty() && std::find(hidden_.begin(), hidden_.end(), 0) == hidden_.end()) {
    segment_ = nullptr;
  }
  if (segment_ != nullptr) {
    for (const CodedColumn& column : segment_->columns) columns_.push_back(&column);
  }
  std::sort(records_.begin(), records_.end(),
            [](const auto& a, const auto& b) { return a->path < b->path; });
  for (const auto& record : records_) {
    if (record->misfit) misfits_.push_back(static_cast<uint32_t>(rows_before_.size()));
    // Paths are distinct and in order, so each row's code is one more than the row.
    rows_before_.push_back(
        segment_ != nullptr ? SegmentColumn(kPathColumn).Seek(record->path, false) - 1 : 0);
  }
}

std::span<const TableRows::Position> TableRows::All() const {
  std::call_once(listed_, [&] { Merge(CountTo(segment_size()), CountTo(record_count()), all_); });
  return all_;
}

std::span<const TableRows::Position> TableRows::ByRowid() const {
  std::call_once(ordered_, [&] {
    std::vector<std::pair<NoteId, Position>> ids;
    ids.reserve(All().size());
    for (const Position position : All()) ids.emplace_back(id(position), position);
    if (!std::is_sorted(ids.begin(), ids.end())) std::stable_sort(ids.begin(), ids.end());
    by_rowid_.reserve(ids.size());
    for (const auto& entry : ids) by_rowid_.push_back(entry.second);
  });
  return by_rowid_;
}

NoteRef TableRows::note(Position position) const {
  return (position & kRecordBit) == 0 ? NoteRef(*segment_, position)
                                      : NoteRef(records_[position ^ kRecordBit]);
}

std::vector<NoteRef> TableRows::Notes() const {
  std::vector<NoteRef> notes;
  notes.reserve(All().size());
  for (const Position position : All()) notes.push_back(note(position));
  return notes;
}

const CodedColumn& TableRows::SegmentColumn(size_t column) const {
  Ensure(segment_ != nullptr && (column == kPathColumn || column < columns_.size()));
  return column == kPathColumn ? segment_->trailing(Segment::kPath) : *columns_[column];
}

const CodedColumn& TableRows::RecordColumn(size_t column) const {
  Ensure(column == kPathColumn || records_.empty() || column < records_.front()->cells.size());
  const MutexLock lock(mutex_);
  auto found = record_columns_.find(column);
  if (found == record_columns_.end()) {
    const auto cell = [&](size_t i) {
      return column == kPathColumn ? Cell(records_[i]->path) : records_[i]->cells[column];
    };
    std::string bytes;
    CodedColumn::Encode(records_.size(), cell).AppendTo(bytes);
    found = record_columns_.try_emplace(column, std::move(bytes), records_.size()).first;
  }
  return found->second.column;
}

void TableRows::Merge(std::span<const uint32_t> rows, std::span<const uint32_t> records,
                      std::vector<Position>& out) const {
  out.clear();
  out.reserve(rows.size() + records.size());
  auto record = records.begin();
  for (const uint32_t row : rows) {
    for (; record != records.end() && rows_before_[*record] <= row; ++record) {
      out.push_back(*record | kRecordBit);
    }
    if (hidden_.empty() || hidden_[row] == 0) out.push_back(row);
  }
  for (; record != records.end(); ++record) out.push_back(*record | kRecordBit);
}

}  // namespace datanotes
