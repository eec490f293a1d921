#include "journal/operations/tables/rewrite_notes.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/operations/cells.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

void RefuseUnwritable(std::span<const NoteRef> notes, const std::vector<std::string>& refusals,
                      std::string_view what) {
  std::vector<Refusal> listed;
  for (size_t i = 0; i < notes.size(); ++i) {
    if (!refusals[i].empty()) listed.emplace_back(notes[i].path(), refusals[i]);
  }
  if (!listed.empty()) Fail(Code::kConstraint, "cannot {}: {}", what, ListRefusals(listed));
}

}  // namespace

void RewriteNotes(Edits& edits, std::span<const NoteRef> notes, std::string_view what,
                  const Rewrite& rewrite) {
  constexpr size_t kBatch = 256;
  const Snapshot snapshot = edits.now();
  std::vector<std::optional<std::string>> texts(notes.size());
  std::vector<std::string> refusals(notes.size());
  ParallelFor("rewriting notes", notes.size(), kBatch, [&](size_t i) {
    if (notes[i].kind() != NoteKind::kNote) return;
    const std::string text = snapshot.Text(notes[i]);
    try {
      texts[i] = rewrite(notes[i], text);
    } catch (const Error& error) {
      if (error.code() != Code::kConstraint) throw;
      refusals[i] = error.what();
    }
    if (texts[i] == text) texts[i].reset();
  });
  RefuseUnwritable(notes, refusals, what);

  for (size_t i = 0; i < notes.size(); ++i) {
    Report("changing notes", i, notes.size());
    std::optional<std::string>& text = texts[i];
    if (!text) continue;
    if (const Table* table = snapshot.TableOf(notes[i])) RequireWritableTable(*table);
    edits.Change(notes[i].id(), notes[i].path(), std::move(*text));
  }
}

}  // namespace datanotes
