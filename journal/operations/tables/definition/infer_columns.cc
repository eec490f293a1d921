#include "journal/operations/tables/definition/infer_columns.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/infer_type.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_options.h"
#include "platform/parallel.h"
#include "vault/filter/selector.h"
#include "vault/obsidian/settings.h"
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
  InferredColumn Column(const std::map<std::string, PropertyType>& declared) const {
    const auto best = std::max_element(spellings.rbegin(), spellings.rend(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    const auto hint = declared.find(Fold(best->first));
    const ValueType type = types.Propose(
        best->first, hint != declared.end() ? std::optional(hint->second) : std::nullopt);
    Json definition = DefineColumn(best->first, type);
    // People link to notes that they have yet to write.
    if (type.element() == Type::kLink) definition["must_exist"] = false;
    return {std::move(definition), notes, repeats_name};
  }
};

// What Obsidian sets apart inside `folder`. Whoever adopts such a folder itself means to.
Json SetApart(Files& files, const std::string& folder) {
  std::vector<std::string> entries = ExcludedFiles::Read(files).entries();
  for (const std::string& templates :
       {ReadTemplaterFolder(files), TemplateSettings::Read(files).folder}) {
    if (!templates.empty() && std::ranges::count(entries, templates + "/") == 0) {
      entries.insert(entries.begin(), templates + "/");
    }
  }
  std::erase_if(entries, [&](const std::string& entry) {
    const bool inside = Trim(entry).starts_with('/') || IsUnder(Fold(Trim(entry)), Fold(folder));
    return !inside || (!folder.empty() && ExcludedFiles({entry}).Has(folder + "/"));
  });
  return entries;
}

// To exclude a folder outside `folder` would do nothing, so such a name is of one inside it.
Json ExcludedFromTop(const std::string& folder, const Json& exclude) {
  Json paths = exclude.is_array() ? exclude : Json::array({exclude});
  for (Json& path : paths) {
    if (!path.is_string()) continue;
    const std::string given = SafePath(path.get<std::string>());
    if (!IsUnder(Fold(given) + "/", Fold(folder))) path = JoinPath(folder, given);
  }
  return paths;
}

// Whether the note stays with the table or archive that has it, whatever `wanted` matches.
bool BelongsElsewhere(const Snapshot& snapshot, const NoteRef& note, const Table& wanted) {
  const Table* table = snapshot.TableOf(note);
  if (table == nullptr) return ArchiveOf(snapshot.schema(), note.path()) != nullptr;
  if (note.claim().empty() && (table->selects() || wanted.selects())) return false;
  return !IsUnder(Fold(wanted.folder) + "/", Fold(table->folder));
}

// Those that a table with these options would have, were it alone in the metastore.
std::vector<NoteRef> NotesToInferFrom(const Snapshot& snapshot, Json options) {
  options["archive"] = snapshot.schema().config.archive_folder;
  const yaml::Path place = QualifiedName::Of("main.public.adopted").Location();
  const auto alone = ParseProposal(snapshot.schema(), yaml::Set("", place, {{"options", options}}));
  const Table& wanted = alone->tables.front();
  const Selector selector(wanted.tag, wanted.where);

  std::vector<NoteRef> notes = snapshot.All();
  std::erase_if(notes, [&](const NoteRef& note) {
    return note.kind() != NoteKind::kNote || PossibleTables(*alone, note.path(), "").empty() ||
           BelongsElsewhere(snapshot, note, wanted);
  });
  if (notes.empty()) {
    Fail(Code::kInvalid,
         "there are no notes in the folder '{}', other than a table's; list_notes shows the "
         "folders, and create_table takes an empty one as its `folder`",
         wanted.folder);
  }
  if (!wanted.selects()) return notes;

  constexpr size_t kBatch = 256;
  std::vector<uint8_t> matches(notes.size());
  ParallelFor("reading notes", notes.size(), kBatch, [&](size_t i) {
    const std::string text = snapshot.Text(notes[i]);
    matches[i] = selector.Matches(Content(text)) ? 1 : 0;
  });
  std::vector<NoteRef> matching;
  for (size_t i = 0; i < notes.size(); ++i) {
    if (matches[i] != 0) matching.push_back(notes[i]);
  }
  if (matching.empty()) {
    Fail(Code::kInvalid,
         "no note in {} matches, other than another table's; list_tags and list_fields show what "
         "the notes have",
         wanted.folder.empty() ? "the vault" : "the folder '" + wanted.folder + "'");
  }
  return matching;
}

}  // namespace

Json AdoptionScope(Files& files, std::string_view folder, const Json& options) {
  const std::string spelled = FolderOnDisk(files, folder);
  Json given = options;
  if (!given.contains("ignore")) given["ignore"] = SetApart(files, spelled);
  if (!given.value("exclude", Json()).is_null())
    given["exclude"] = ExcludedFromTop(spelled, given["exclude"]);
  return WithTableOptions(files, {{"options", {{"folder", spelled}}}}, given)["options"];
}

std::vector<InferredColumn> InferColumns(const Snapshot& snapshot, Files& files,
                                         const Json& scope) {
  const std::vector<NoteRef> notes = NotesToInferFrom(snapshot, scope);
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
  const auto declared = ReadPropertyTypes(files);
  for (const KeyTally& key : keys) columns.push_back(key.Column(declared));
  return columns;
}

}  // namespace datanotes
