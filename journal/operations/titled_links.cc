#include "journal/operations/titled_links.h"

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/links/link_text.h"
#include "journal/links/resolve.h"
#include "journal/operations/keep_links.h"
#include "vault/note/file_name.h"
#include "vault/note/scalar.h"

namespace datanotes {
namespace {

// The rows of the column's `ref` with this title, name or key. Without a `ref`, a key says too
// little, and any table's titles and names count. Those that are spelled just so outrank the rest.
std::vector<NoteRef> RowsTitled(const Snapshot& snapshot, const Column& link,
                                std::string_view title) {
  std::map<NoteId, NoteRef> exact;
  std::map<NoteId, NoteRef> alike;
  for (const Table& table : snapshot.schema().tables) {
    if (link.ref != nullptr && link.ref->full_name != table.full_name) continue;
    for (size_t i = 0; i < table.cell_count(); ++i) {
      const Column& column = table.ColumnOfCell(i);
      const bool key = link.ref != nullptr && (column.unique || i == table.id_cell());
      if (!key && !SameName(column.name, "title") && !SameName(column.name, "name")) continue;
      for (const NoteRef& row : snapshot.Holding(table, i, title)) {
        (ToText(row.cell(i)) == title ? exact : alike).emplace(row.id(), row);
      }
    }
  }
  std::vector<NoteRef> rows;
  for (const auto& [id, row] : exact.empty() ? alike : exact) rows.push_back(row);
  return rows;
}

// The live files with this name or path that the column may name.
std::vector<NoteRef> FilesCalled(const Snapshot& snapshot, const Column& column,
                                 std::string_view name) {
  std::vector<NoteRef> files = snapshot.Named(NoteNameOf(name));
  std::erase_if(files, [&](const NoteRef& file) {
    return (!FolderOf(name).empty() && !SameName(WithoutMd(file.path()), WithoutMd(name))) ||
           IsArchived(snapshot, file) ||
           (column.ref != nullptr && file.table() != snapshot.catalog().IdOf(*column.ref));
  });
  return files;
}

}  // namespace

TitledLinks::TitledLinks(Edits& edits, const Table& table, const Cells& given) : edits_(edits) {
  for (size_t i = 0; i < given.size(); ++i) {
    const Column& column = table.columns[i];
    const std::optional<Cell>& cell = given[i];
    if (column.type.element() != Type::kLink || !cell) continue;
    if (ValueFromSql(column.type, *cell).fault.empty()) continue;
    const bool list = column.type.type == Type::kList;
    const ValueType texts{.type = list ? Type::kList : Type::kString};
    const Value titles = ValueFromSql(texts, *cell).value;
    Json links = Json::array();
    for (const Value& item : ItemsOf(texts, Borrow(titles))) {
      links.push_back(LinkFor(column, ToText(Borrow(item))));
    }
    if (!links.empty()) texts_[i] = list ? Dump(links) : links[0].get<std::string>();
  }
}

std::string TitledLinks::LinkFor(const Column& column, const std::string& title) {
  // What is meant as a link is judged as one.
  if (Trim(title).empty() || Trim(title).starts_with("[[")) return title;
  Resolver resolver(edits_.now());
  std::vector<NoteRef> rows = RowsTitled(edits_.now(), column, title);
  if (rows.empty()) rows = FilesCalled(edits_.now(), column, Trim(title));
  // An adopted row keeps of its name only what a file's name can hold.
  if (rows.empty() && title.find_first_not_of(". ") != std::string::npos) {
    rows = FilesCalled(edits_.now(), column, UsableName(title));
  }
  if (rows.size() > 1) {
    Fail(Code::kConstraint,
         "{}: {} may mean '{}' or '{}'; give link_to(path) of the one that you mean", column.name,
         QuotedExcerpt(title), rows[0].path(), rows[1].path());
  }
  if (rows.empty()) {
    Fail(Code::kConstraint, "{}: {}, or give the title or key of a row{}", column.name,
         Mismatch(column.type, QuotedExcerpt(title)).fault,
         column.ref != nullptr ? " of " + column.ref->sql_name : "");
  }
  std::string link = NewLink(resolver, edits_.files(), rows.front());
  targets_.emplace(ParseWikilink(link).value().target, rows.front().id());
  return link;
}

void TitledLinks::PutInto(Cells& cells) const {
  for (const auto& [column, text] : texts_) cells[column] = std::string_view(text);
}

void TitledLinks::KeepTargets(NoteId note) const {
  if (targets_.empty()) return;
  const Snapshot made = edits_.now();
  KeepLinks(edits_, made, {&note, 1}, [&](Resolver& now, const NoteRef& holder, const Link& link) {
    const auto target = targets_.find(link.target);
    if (target == targets_.end() || link.property.empty()) return std::optional<std::string>();
    return NewTarget(
        now, holder, link,
        Meaning{holder, made.Find(target->second).value(), target->second, Certainty::kYes});
  });
}

}  // namespace datanotes
