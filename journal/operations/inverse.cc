#include "journal/operations/inverse.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "journal/links/link_graph.h"
#include "journal/links/link_text.h"
#include "journal/operations/cells.h"
#include "journal/operations/put_off_links.h"
#include "journal/rules/check.h"

namespace datanotes {
namespace {

// Edits the links of one side of a pair of columns.
class Mirror {
 public:
  // No note moves from here on, so one graph resolves every link.
  explicit Mirror(Edits& edits) : edits_(edits), graph_(edits.now()) {}

  // The rows of the column's `ref` table that `row` names in it.
  std::vector<NoteId> Partners(NoteId row, const Hop& side) {
    return RowsOfRef(graph_.Targets(*edits_.now().Find(row), side.column), side);
  }

  std::vector<NoteId> RowsOfRef(std::vector<NoteId> notes, const Hop& side) const {
    std::erase_if(notes, [&](NoteId note) {
      const auto row = edits_.now().Find(note);
      return !row || edits_.now().TableOf(*row) != ColumnAt(side).ref;
    });
    return notes;
  }

  void Unlink(NoteId row, const Hop& side, NoteId target) {
    const Column& column = ColumnAt(side);
    if (edits_.backlog().Find(row) != nullptr) {
      return PutOffRemoval(edits_, row, column, *edits_.now().Find(target));
    }
    const NoteRef from = *edits_.now().Find(row);
    const std::vector<NoteId> named = graph_.Targets(from, side.column);
    if (!std::ranges::binary_search(named, target)) return;
    Write(row, side,
          LinksThatStay(graph_, from, side.column, [&](NoteId file) { return file == target; }));
    // The last to leave does not wait, since the list may be required.
    if (named.size() > 2) LetLag(edits_, row, column.name, {.removals = named.size() - 2});
  }

  void Link(NoteId row, const Hop& side, NoteId target) {
    const NoteRef from = *edits_.now().Find(row);
    const NoteRef to = *edits_.now().Find(target);
    const Column& column = ColumnAt(side);
    const auto new_link = [&] {
      return NewLink(graph_.neighbours().resolver(), edits_.files(), from, to);
    };
    if (edits_.backlog().Find(row) != nullptr) {
      return PutOffAppend(edits_, row, column, to, new_link());
    }
    const std::vector<NoteId> partners = Partners(row, side);
    if (std::ranges::binary_search(partners, target)) return;
    if (HasProblemIn(from.problems(), column)) {
      RefuseNote(from.path(), column.name + " must link back, but cannot be read; mend it first");
    }
    Json links = Json::array();
    if (column.type.type != Type::kList) {
      for (const NoteId former : partners) Unlink(former, OtherSide(side), row);
    } else if (!IsNull(from.cell(side.column))) {
      links = ValueToJson(column.type, from.cell(side.column));
    }
    links.push_back(new_link());
    Write(row, side, links);
    LetLag(edits_, row, column.name, {.appends = true});
  }

  static Hop OtherSide(const Hop& side) { return {ColumnAt(side).ref, *ColumnAt(side).inverse}; }

 private:
  static const Column& ColumnAt(const Hop& side) { return side.table->columns[side.column]; }

  void Write(NoteId row, const Hop& side, const Json& links) {
    CheckInterrupt();
    RequireWritableTable(*side.table);
    const Column& column = ColumnAt(side);
    const bool single = column.type.type != Type::kList && !links.empty();
    const Value value =
        links.empty()
            ? Value()
            : Converted(column, ValueFromJson(column.type, single ? links.front() : links));
    std::vector<std::optional<Cell>> cells(side.table->columns.size());
    cells[side.column] = Borrow(value);
    SetCells(edits_, row, cells);
    const NoteRef written = *edits_.now().Find(row);
    if (written.table() == edits_.now().catalog().IdOf(*side.table)) return;
    RefuseNote(written.path(),
               "once its " + column.name +
                   " follows, it would no longer match its table; change that column first");
  }

  Edits& edits_;
  LinkGraph graph_;
};

}  // namespace

void MirrorLinks(Edits& edits, const Snapshot& before, NoteId note,
                 std::span<const size_t> columns) {
  const NoteRef row = *edits.now().Find(note);
  const Table& table = *edits.now().TableOf(row);
  for (const size_t column : columns) {
    if (!table.columns[column].inverse) continue;
    const Hop side{&table, column};
    Mirror mirror(edits);
    const std::vector<NoteId> partners = mirror.Partners(note, side);
    if (const auto was = before.Find(note); was && was->table() == row.table()) {
      for (const NoteId former : mirror.RowsOfRef(LinkGraph(before).Targets(*was, column), side)) {
        if (!std::ranges::binary_search(partners, former))
          mirror.Unlink(former, Mirror::OtherSide(side), note);
      }
    }
    for (const NoteId partner : partners) mirror.Link(partner, Mirror::OtherSide(side), note);
  }
}

}  // namespace datanotes
