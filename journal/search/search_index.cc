#include "journal/search/search_index.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <new>
#include <unordered_set>
#include <vector>

#include "base/error.h"
#include "journal/search/index_files.h"
#include "journal/search/indexing.h"
#include "journal/search/searched_note.h"
#include "journal/store/log.h"
#include "platform/env.h"
#include "platform/test_control.h"

namespace datanotes {
namespace {

bool IsCommittedNote(const NoteRef& note) {
  return note.kind() == NoteKind::kNote && note.header().state != 0;
}

bool IsInFile(const Coverage::Part& part) { return !part.index->path().empty(); }

// Whether `work` on the files succeeded. A failure that is not theirs recurs without them.
bool TryOnFiles(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const SqlError& error) {
    if (error.result() == SQLITE_NOMEM) throw std::bad_alloc();
  } catch (const Error& error) {
    if (error.code() == Code::kInterrupted || error.code() == Code::kInvalid) throw;
  }
  return false;
}

}  // namespace

Scores SearchIndex::Search(const Home& home, const Snapshot& snapshot, const SearchQuery& query) {
  const MutexLock lock(mutex_, kInterruptibly);
  try {
    for (const Damage damage : {Damage::kNone, Damage::kOnce}) {
      Cover(home, snapshot, damage);
      Scores scores;
      if (TryOnFiles([&]() REQUIRES(mutex_) { scores = ScoreNotes(coverage_, query); }))
        return scores;
      coverage_.DropIf(IsInFile);
    }
    Cover(home, snapshot, Damage::kAgain);
    return ScoreNotes(coverage_, query);
  } catch (const std::bad_alloc&) {
    coverage_ = {};  // It may be half changed.
    throw;
  }
}

void SearchIndex::Cover(const Home& home, const Snapshot& snapshot, Damage damage) {
  const bool uses_files = !home.store.empty() && damage != Damage::kAgain;
  if (uses_files && damage == Damage::kNone && coverage_.parts().empty()) {
    TryOnFiles([&]() REQUIRES(mutex_) { FollowFiles(home); });
  }
  coverage_.MoveTo(snapshot);
  if (uses_files)
    TryOnFiles([&]() REQUIRES(mutex_) { SaveMissing(home, damage == Damage::kOnce); });
  IndexMissing(coverage_, {files_, threads_});
}

std::set<std::string> SearchIndex::FollowFiles(const Home& home) {
  std::set<std::string> paths = ListIndexFiles(home);
  coverage_.DropIf([&](const Coverage::Part& part) {
    return IsInFile(part) && paths.erase(part.index->path()) == 0;
  });
  std::erase_if(paths, [&](const std::string& path) REQUIRES(mutex_) {
    return TryOnFiles([&]() REQUIRES(mutex_) { coverage_.Add(IndexPart::Open(path)); });
  });
  return paths;
}

void SearchIndex::SaveMissing(const Home& home, bool afresh) {
  // Whoever has the lock is likely at the same notes, so wait some times what they would take.
  constexpr uint64_t kCostPerMillisecond = 4096;
  uint64_t cost = 0;
  for (const NoteRef& note : coverage_.Missing())
    cost += IsCommittedNote(note) ? IndexingCost(note) : 0;
  if (cost == 0) return;
  const auto lock = LockIndexFiles(home, std::chrono::milliseconds(cost / kCostPerMillisecond));
  if (!lock) return;
  const auto remove = [](const auto& paths) {
    for (const std::string& path : paths) env().Remove(path);
  };
  if (afresh) remove(ListIndexFiles(home));
  remove(FollowFiles(home));

  // Asked under the lock, so that the words of a note which has been erased are not written again.
  const Snapshot& snapshot = coverage_.snapshot();
  const auto changed = NotesChangedSince(snapshot.store(), snapshot.head().commit);
  if (!changed) return;
  const std::unordered_set<NoteId> ended(changed->begin(), changed->end());
  PausePoint("indexing");
  const Indexing indexing{
      .files = files_,
      .threads = threads_,
      .make_file = [&] { return MakeIndexFile(home); },
      .admits =
          [&](const NoteRef& note) { return IsCommittedNote(note) && !ended.contains(note.id()); },
      .prunes = ended.empty() && snapshot.DisplacedStates().empty()};
  try {
    remove(IndexMissing(coverage_, indexing));
  } catch (const std::exception&) {
    remove(FollowFiles(home));  // The finished ones stay.
    throw;
  }
}

}  // namespace datanotes
