#include "journal/rules/problem_counts.h"

#include <unordered_set>

#include "journal/rules/check.h"
#include "journal/rules/findings.h"
#include "journal/rules/reach.h"
#include "platform/parallel.h"

namespace datanotes {

int64_t ProblemCounts::Of(TableId table) const {
  const auto found = by_table.find(table);
  return found != by_table.end() ? found->second : 0;
}

int64_t ProblemCounts::total() const {
  int64_t sum = 0;
  for (const auto& [table, count] : by_table) sum += count;
  return sum;
}

std::vector<size_t> CountNoteProblems(const Snapshot& snapshot, std::span<const NoteRef> notes) {
  // Few parts, because a Checker gains from what it has seen.
  const size_t part_size = MayCheckInThreads(snapshot.catalog())
                               ? std::max<size_t>(2048, notes.size() / 16)
                               : notes.size() + 1;
  std::vector<size_t> counts(notes.size());
  ParallelFor("checking notes", notes.size() / part_size + 1, 1, [&](size_t part) {
    Checker checker(snapshot);
    for (size_t i = part * part_size; i < std::min((part + 1) * part_size, notes.size()); ++i) {
      counts[i] = checker.Check(notes[i]).size();
    }
  });
  return counts;
}

ProblemCounts CountProblems(const Snapshot& snapshot) {
  std::unordered_set<NoteId> reached;
  for (const Reached& note : Reach(snapshot.WithoutOverlay(), snapshot, snapshot.OverlaidNotes())) {
    reached.insert(note.note);
  }
  ProblemCounts problem_counts;
  std::vector<NoteRef> doubtful;
  snapshot.ForEach([&](const NoteRef& note) {
    const NoteHeader& header = note.header();
    if (header.kind == NoteKind::kAttachment && StrayMarkdown(snapshot, note))
      ++problem_counts.by_table[kNoTable];
    if (note.record() || reached.contains(header.note)) {
      doubtful.push_back(note);
    } else if (header.problem_count != 0) {
      problem_counts.by_table[header.table] += header.problem_count;
    }
  });
  const std::vector<size_t> counts = CountNoteProblems(snapshot, doubtful);
  for (size_t i = 0; i < doubtful.size(); ++i) {
    problem_counts.by_table[doubtful[i].table()] += static_cast<int64_t>(counts[i]);
  }
  problem_counts.by_table[kNoTable] += std::ssize(snapshot.schema().problems);
  return problem_counts;
}

}  // namespace datanotes
