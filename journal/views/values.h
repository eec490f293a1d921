#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "journal/views/program.h"
#include "vault/filter/key.h"

// The values that a view reads from a note.
namespace datanotes {

// A key of the filter language, read as a value. A path through a list of links gives a list.
class KeyReader {
 public:
  // Throws if `table` has no such key.
  KeyReader(const Table& table, std::string_view name);

  const Column& column() const { return column_; }
  Value Read(const Row& row, const Neighbours& neighbours) const;

 private:
  FilterKey key_;
  Column column_;
};

// `name`, or date(name) shifted by days.
struct ViewExpression {
  explicit ViewExpression(std::string_view written);

  // What it gives when `name` is `source`. Throws if that holds no date.
  Column Describe(const Column& source) const;
  Value Apply(const Cell& value) const;

  std::string text;
  std::string name;
  std::optional<int64_t> days;
};

// The note whose identity is `id`, which the same snapshot gave.
NoteRef NoteOf(const ViewInput& input, const Cell& id);

// `value` of `column`, in the note at `from`, as JSON in which each link is the path and properties
// of its note. One that is broken stays as it is.
Value ExpandLinks(const Snapshot& snapshot, std::string_view from, const Column& column,
                  const Cell& value);

}  // namespace datanotes
