#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "journal/columns/coded_column.h"
#include "journal/snapshot/record.h"
#include "vault/schema/row.h"

namespace datanotes {

// The notes of one table, or those of none, in path order.
struct Segment {
  // What follows the table's own columns.
  enum Trailing : uint8_t { kPath, kClaim, kLinks, kProblems, kTrailingCount };

  TableId table = kNoTable;
  uint32_t first_slot = 0;
  std::span<const NoteHeader> headers;
  std::deque<CodedColumn> columns;

  uint32_t size() const { return static_cast<uint32_t>(headers.size()); }
  size_t cell_count() const { return columns.size() - kTrailingCount; }
  const CodedColumn& trailing(Trailing which) const { return columns[cell_count() + which]; }
  std::string_view Text(Trailing which, uint32_t row) const;
};

// One note of a snapshot, whether it lies in the columns or in the overlay. Cheap to copy. Valid
// while that snapshot, or one made from it by edits, lives; later edits do not change what it
// shows.
class NoteRef final : public Row {
 public:
  NoteRef(const Segment& segment, uint32_t row) : segment_(&segment), row_(row) {}
  explicit NoteRef(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

  const NoteHeader& header() const;
  NoteId id() const { return header().note; }
  TableId table() const { return header().table; }
  NoteKind kind() const { return header().kind; }
  std::string_view path() const override;
  Cell cell(size_t column) const override;
  std::string_view claim() const;
  // All of them, or those that could name a file called `name`.
  std::vector<Link> links(std::string_view name = {}) const {
    return DecodeLinks(encoded_links(), path(), name);
  }
  // Those that its text alone shows: syntax, types, an unknown table, why it is unreadable.
  Problems problems() const { return DecodeProblems(encoded_problems()); }
  std::string_view encoded_links() const;
  std::string_view encoded_problems() const;

  // False for a note of the past whose text was not kept. The second then throws.
  bool is_kept() const { return !record_ || !record_->not_kept; }
  void RequireKept() const;

  // Null if it lies in the columns.
  const std::shared_ptr<const Record>& record() const { return record_; }
  Record Copy() const;

 private:
  const Segment* segment_ = nullptr;
  uint32_t row_ = 0;
  std::shared_ptr<const Record> record_;
};

[[noreturn]] void FailNotKept(std::string_view path);

}  // namespace datanotes
