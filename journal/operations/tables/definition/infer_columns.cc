#include "journal/operations/tables/definition/infer_columns.h"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/infer_type.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

// Well inside what SQLite lets a table have. Rarer keys are still in `properties`.
constexpr size_t kMostInferredColumns = 500;

// One key, in all its spellings.
struct KeyTally {
  std::map<std::string, int64_t> spellings;
  TypeTally types;
  int64_t notes = 0;
  bool repeats_name = true;

  void Add(const std::string& spelling, const Json& value, std::string_view note_name) {
    ++spellings[spelling];
    ++notes;
    types.Add(value);
    repeats_name = repeats_name && (value.is_null() || value == note_name);
  }

  // The most common spelling; of two as common, the one in lower case.
  InferredColumn Column() const {
    const auto best = std::max_element(spellings.rbegin(), spellings.rend(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    return {DefineColumn(best->first, types.Propose(best->first)), notes, repeats_name};
  }
};

std::vector<NoteRef> NotesToInferFrom(const Snapshot& snapshot, const std::string& folder) {
  const Schema& schema = snapshot.schema();
  const std::string folded = Fold(folder);
  const std::string archive = Fold(JoinPath(folder, schema.config.archive_folder));
  std::vector<NoteRef> notes = snapshot.All();
  std::erase_if(notes, [&](const NoteRef& note) {
    if (note.kind() != NoteKind::kNote) return true;
    const std::string path = Fold(note.path());
    if (!IsUnder(path, folded) || IsUnder(path, archive)) return true;
    const Table* table = snapshot.TableOf(note);
    if (table == nullptr) return ArchiveOf(schema, note.path()) != nullptr;
    return !IsUnder(folded + "/", Fold(table->folder));
  });
  return notes;
}

}  // namespace

std::vector<InferredColumn> InferColumns(const Snapshot& snapshot, std::string_view folder) {
  const std::vector<NoteRef> notes = NotesToInferFrom(snapshot, SafePath(folder));
  if (notes.empty()) {
    Fail(Code::kInvalid,
         "there are no notes in the folder '{}', other than a table's; list_notes shows the "
         "folders, and create_table takes an empty one as its `folder`",
         folder);
  }
  std::vector<KeyTally> keys;  // In the order in which they first appear.
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < notes.size(); ++i) {
    Report("reading notes", i, notes.size());
    const Json properties = ParseJson(snapshot.Properties(notes[i]), notes[i].path());
    for (const auto& [key, value] : properties.items()) {
      if (!ColumnNameFault(key).empty()) continue;
      const auto [place, is_new] = places.emplace(Fold(key), keys.size());
      if (is_new) keys.emplace_back();
      keys[place->second].Add(key, value, NoteNameOf(notes[i].path()));
    }
  }
  std::ranges::stable_sort(keys, std::greater(), &KeyTally::notes);
  keys.resize(std::min(keys.size(), kMostInferredColumns));
  std::vector<InferredColumn> columns;
  columns.reserve(keys.size());
  for (const KeyTally& key : keys) columns.push_back(key.Column());
  return columns;
}

}  // namespace datanotes
