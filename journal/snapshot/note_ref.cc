#include "journal/snapshot/note_ref.h"

#include "base/error.h"

namespace datanotes {

const NoteHeader& NoteRef::header() const { return record_ ? *record_ : segment_->headers[row_]; }

std::string_view NoteRef::path() const {
  return record_ ? record_->path : segment_->Text(Segment::kPath, row_);
}

Cell NoteRef::cell(size_t column) const {
  return record_ ? record_->cells[column] : segment_->columns[column].cell(row_);
}

std::string_view NoteRef::claim() const {
  return record_ ? record_->claim : segment_->Text(Segment::kClaim, row_);
}

std::string_view NoteRef::encoded_links() const {
  RequireKept();
  return record_ ? record_->links : segment_->Text(Segment::kLinks, row_);
}

std::string_view NoteRef::encoded_problems() const {
  return record_ ? record_->problems : segment_->Text(Segment::kProblems, row_);
}

void NoteRef::RequireKept() const {
  if (!is_kept()) FailNotKept(path());
}

void FailNotKept(std::string_view path) {
  Fail(Code::kInvalid,
       "the text that '{}' had at that time was not kept, since its history was off or has been "
       "vacuumed; the column kept of note_history tells which texts were",
       path);
}

Record NoteRef::Copy() const {
  if (record_) return *record_;
  Record copy{header()};
  copy.path = path();
  copy.claim = claim();
  copy.links = encoded_links();
  copy.problems = encoded_problems();
  std::vector<Cell> cells(segment_->cell_count());
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = cell(i);
  copy.cells = RowCells(cells);
  return copy;
}

std::string_view Segment::Text(Trailing which, uint32_t row) const {
  const Cell cell = trailing(which).cell(row);
  const auto* text = std::get_if<std::string_view>(&cell);
  return text != nullptr ? *text : "";
}

}  // namespace datanotes
