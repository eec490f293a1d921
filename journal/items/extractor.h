#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/links/resolve.h"
#include "journal/sqlite/collation.h"

// Each kind of item, such as a tag or a link, is a table whose rows come from one file at a time.
namespace datanotes {

// An item's rowid holds its note, and its index among that note's items of its kind.
inline constexpr unsigned kItemIndexBits = 26;
inline int64_t ItemRowid(NoteId note, size_t index) {
  return static_cast<int64_t>(uint64_t{note} << kItemIndexBits | index);
}
inline NoteId NoteOfItem(int64_t rowid) { return static_cast<NoteId>(rowid >> kItemIndexBits); }
inline size_t IndexOfItem(int64_t rowid) {
  return static_cast<size_t>(rowid) % (1U << kItemIndexBits);
}

struct ItemColumn {
  enum class Holds : uint8_t {
    kValues,
    kOwnPath,
    kTargetPath,  // Of the file that a link names.
    kExcerpt,     // A part of the note's text, which is not copied: the cell is an ExcerptAt.
  };

  std::string_view name;
  Comparison comparison;
  bool hidden = false;
  Holds holds = Holds::kValues;
};

Cell ExcerptAt(markdown::Range range);
std::string_view ExcerptOf(std::string_view text, const Cell& place);

// The cells of rows, one row after another.
class ItemCells {
 public:
  // A cell that lasts as long as this object. Keep a text once for the rows in a run that share it,
  // and it is hashed once too. Inlined, g++ 12 takes its variant for uninitialised.
  [[gnu::noinline]] Cell Keep(Value value) {
    return Borrow(values_.emplace_back(std::move(value)));
  }
  // Each text must be a constant, lie in the snapshot, or be kept.
  void Add(std::initializer_list<Cell> cells) { cells_.insert(cells_.end(), cells); }
  const std::vector<Cell>& all() const { return cells_; }

 private:
  std::deque<Value> values_;
  std::vector<Cell> cells_;
};

struct Extractor {
  std::string_view name;            // Of its cache file too.
  std::vector<ItemColumn> columns;  // The first is the note's path. At most one ignores case.
  double rows_per_note = 1;         // A guess, until they have been counted.
  // Whether its rows are links, which every kind of file may hold, and which change with the files
  // that they name. Any other kind depends on a note's text and path alone.
  bool resolves = false;
  // Appends the file's rows, without their path. Many threads call it, each with its own resolver.
  void (*extract)(Resolver& resolver, const NoteRef& file, ItemCells& cells) = nullptr;

  bool Covers(const NoteRef& file) const { return resolves || file.kind() == NoteKind::kNote; }
  // One that ignores case is filtered and sorted by a folded copy, which follows the others.
  size_t ComparedColumn(size_t column) const {
    return columns[column].comparison.collation.folds ? columns.size() : column;
  }
  // The column that has such a copy, or `columns.size()`.
  size_t FoldedColumn() const;
  size_t stored_columns() const {
    return columns.size() + (FoldedColumn() < columns.size() ? 1 : 0);
  }
};

}  // namespace datanotes
