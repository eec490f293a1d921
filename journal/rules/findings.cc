#include "journal/rules/findings.h"

#include <algorithm>
#include <string>

#include "base/link_files.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

bool WouldBeRowOf(const Snapshot& snapshot, const NoteRef& note, const Table& table) {
  const auto tables = snapshot.catalog().membership().Matching(note.path(), snapshot.Text(note));
  return std::ranges::count(tables, &table) > 0;
}

// Whether the table selects a note that is no row, since its `table:` key names none.
bool IsKeptOutByKey(const Snapshot& snapshot, const NoteRef& file, const Table& table) {
  return table.selects() && file.kind() == NoteKind::kNote && file.table() == kNoTable &&
         !file.claim().empty() && snapshot.schema().FindTable(file.claim()) == nullptr &&
         WouldBeRowOf(snapshot, file, table);
}

}  // namespace

std::optional<Problem> StrayMarkdown(const Snapshot& snapshot, const NoteRef& file) {
  if (file.kind() != NoteKind::kAttachment) return std::nullopt;
  const auto kind = LinkFileAt(file.path());
  if ((kind != LinkFile::kMdx && kind != LinkFile::kMarkdown) ||
      TableOf(snapshot.schema(), file.path(), "") == nullptr) {
    return std::nullopt;
  }
  return Problem{.code = "extension",
                 .message =
                     "it lies among a table's rows, but only a .md file can be one; rename "
                     "it, or move it out of the folder",
                 .line = 1};
}

std::vector<NoteRef> MetastoreProblems(const Schema& schema) {
  std::vector<NoteRef> files;
  files.reserve(schema.problems.size());
  for (const Problem& problem : schema.problems) {
    files.emplace_back(
        std::make_shared<Record>(TextlessRecord(NoteKind::kSkipped, schema.path, {problem})));
  }
  return files;
}

bool IsContested(const NoteRef& note) {
  const Problems problems = note.problems();
  return !problems.empty() && problems.front().code == kTwoTables;
}

const Table* TableToBlame(const Snapshot& snapshot, const NoteRef& file) {
  if (const Table* table = snapshot.TableOf(file)) return table;
  const Problems problems = file.problems();
  if (problems.empty() && !StrayMarkdown(snapshot, file)) return nullptr;
  return TableOf(snapshot.schema(), file.path(), problems.empty() ? "" : problems.front().claim);
}

std::vector<NoteRef> RowsKeptFrom(const Snapshot& snapshot, const Table& table) {
  std::vector<NoteRef> rows;
  if (snapshot.schema().selecting.empty()) return rows;
  snapshot.ForEach([&](const NoteRef& note) {
    if (IsContested(note) && snapshot.TableOf(note) != &table &&
        WouldBeRowOf(snapshot, note, table)) {
      rows.push_back(note);
    }
  });
  std::ranges::sort(rows, {}, &NoteRef::path);
  return rows;
}

std::vector<NoteRef> FilesOfTable(const Snapshot& snapshot, const Table& table) {
  std::vector<NoteRef> files = snapshot.Rows(table);
  const auto rows = std::ssize(files);
  for (const NoteRef& file : snapshot.Rows(kNoTable)) {
    if (TableToBlame(snapshot, file) == &table || IsKeptOutByKey(snapshot, file, table)) {
      files.push_back(file);
    }
  }
  std::ranges::inplace_merge(files, files.begin() + rows, {}, &NoteRef::path);
  const std::vector<NoteRef> contested = RowsKeptFrom(snapshot, table);
  const auto middle = files.insert(files.end(), contested.begin(), contested.end());
  std::ranges::inplace_merge(files, middle, {}, &NoteRef::path);
  return files;
}

void Locate(const Snapshot& snapshot, const NoteRef& note, Problems& problems) {
  if (note.kind() != NoteKind::kNote) return;
  if (std::ranges::find(problems, 0, &Problem::line) != problems.end()) {
    const std::string front = snapshot.Front(note);
    const Note parsed = ParseNote(front);
    for (Problem& problem : problems) {
      if (problem.line != 0) continue;
      const Property* entry = problem.code == "check" ? nullptr : parsed.Find(problem.name);
      problem.line = entry != nullptr ? entry->line : 1;
    }
  }
  std::ranges::stable_sort(problems, {}, &Problem::line);
}

}  // namespace datanotes
