#include "journal/rules/findings.h"

#include <algorithm>
#include <string>

#include "vault/schema/reading.h"

namespace datanotes {

const Table* TableToBlame(const Snapshot& snapshot, const NoteRef& file) {
  if (const Table* table = snapshot.TableOf(file)) return table;
  const Problems problems = file.problems();
  if (problems.empty()) return nullptr;
  return TableOf(snapshot.schema(), file.path(), problems.front().claim);
}

std::vector<NoteRef> FilesOfTable(const Snapshot& snapshot, const Table& table) {
  std::vector<NoteRef> files = snapshot.Rows(snapshot.catalog().IdOf(table));
  const auto rows = std::ssize(files);
  for (const NoteRef& file : snapshot.Rows(kNoTable)) {
    if (TableToBlame(snapshot, file) == &table) files.push_back(file);
  }
  std::ranges::inplace_merge(files, files.begin() + rows, {}, &NoteRef::path);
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
