#include "journal/rules/schema_change.h"

#include <algorithm>

#include "journal/links/resolve.h"
#include "journal/rules/rulebook.h"

namespace datanotes {

bool SameColumns(const Catalog& before, const Catalog& after, const Table& table) {
  if (&before == &after) return true;
  const auto same_table = [&](const Table* was, const Table* is) {
    return was == nullptr || is == nullptr ? was == is : before.IdOf(*was) == after.IdOf(*is);
  };
  const Table* old = before.Find(after.IdOf(table));
  return old != nullptr && old->keys == table.keys &&
         std::ranges::equal(old->columns, table.columns, [&](const Column& was, const Column& is) {
           return was.definition == is.definition && was.inverse == is.inverse &&
                  same_table(was.ref, is.ref) && same_table(was.vocabulary, is.vocabulary);
         });
}

std::vector<const Table*> TablesToRecheck(const Catalog& before, const Catalog& after) {
  std::vector<const Table*> tables;
  if (&before == &after) return tables;
  const auto unchanged = [&](const Table* table) { return SameColumns(before, after, *table); };
  const auto same_check = [](const Constraint& was, const Constraint& is) {
    return was.name == is.name && was.check == is.check && was.is_sql == is.is_sql;
  };
  const auto& rulebook = after.Derived<Rulebook>();
  for (const Table& table : after.schema().tables) {
    const Table* old = before.Find(after.IdOf(table));
    // A rule that has become malformed reads nothing, so ask also what it read before.
    if (!unchanged(&table) ||
        !std::ranges::equal(old->constraints, table.constraints, same_check) ||
        !std::ranges::all_of(rulebook.Of(table).reads, unchanged) ||
        before.Derived<Rulebook>().Of(*old).reads.size() != rulebook.Of(table).reads.size()) {
      tables.push_back(&table);
    }
  }
  return tables;
}

std::vector<NoteId> ReclassedFiles(const Snapshot& before, const Snapshot& after) {
  std::vector<NoteId> files;
  const auto same_place = [](const Table& was, const Table& is) {
    return was.full_name == is.full_name && was.archive == is.archive;
  };
  if (&before.catalog() == &after.catalog() ||
      (before.schema().config.archive_folder == after.schema().config.archive_folder &&
       std::ranges::equal(before.schema().tables, after.schema().tables, same_place))) {
    return files;
  }
  after.ForEach([&](const NoteRef& file) {
    if (file.table() != kNoTable) return;
    const auto old = before.Find(file.id());
    if (old && (IsArchived(before, *old) != IsArchived(after, file) ||
                (!file.claim().empty() && old->problems() != file.problems()))) {
      files.push_back(file.id());
    }
  });
  return files;
}

}  // namespace datanotes
