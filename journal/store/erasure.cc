#include "journal/store/erasure.h"

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/store/decode.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"
#include "journal/store/prepared.h"
#include "journal/store/redact.h"
#include "journal/store/statement.h"
#include "journal/store/texts/texts.h"
#include "platform/await.h"

namespace datanotes {
namespace {

std::set<CommitId> CommitsTouching(std::span<const State> states) {
  std::set<CommitId> commits;
  for (const State& state : states) commits.insert({state.since, state.until});
  commits.erase(0);
  return commits;
}

// Each path is dated by the last moment at which one of the notes had it, since another may have it
// now.
void RecordErasures(Store& store, std::span<const State> states, std::string_view path,
                    Instant now) {
  std::map<std::string_view, Instant> last_held{{path, now}};
  for (const State& state : states) {
    const auto end = state.until != 0 ? FirstCommitFrom(store, state.until) : std::nullopt;
    last_held[state.path] = std::max(last_held[state.path], end ? end->at - 1 : now);
  }
  for (const auto& [held, at] : last_held) {
    Execute(store, "INSERT INTO erasures VALUES (NULL, ?, ?)", at, Digest(held));
  }
}

void EmptyWriteAheadLog(Store& store, std::chrono::milliseconds patience) {
  if (!Await(patience,
             [&] { return QueryInteger(store, "PRAGMA wal_checkpoint(TRUNCATE)") == 0; })) {
    Fail(Code::kBusy, "another program keeps reading the store; end its transaction");
  }
}

}  // namespace

std::vector<State> AllStates(Store& store) {
  std::vector<State> states;
  store.Read([&] {
    for (StateId last = 0;; last = states.back().id) {
      CheckInterrupt();
      const size_t count = states.size();
      Statement row(store, "SELECT * FROM states WHERE id > ? ORDER BY id LIMIT 4096", last);
      while (row.Step()) states.push_back(DecodeState(row));
      if (states.size() == count) break;
    }
  });
  std::ranges::stable_sort(states, {}, &State::note);
  return states;
}

Purged PlanPurge(Store& store, std::span<const State> states) {
  Purged purged;
  for (const State& state : states) {
    for (const int64_t number :
         QueryAll(store, FirstInteger,
                  "SELECT number FROM versions INDEXED BY versions_by_commit"
                  " WHERE table_id = ? AND commit_id >= ? AND commit_id < ?",
                  state.table, state.since, state.until != 0 ? state.until : INT64_MAX)) {
      purged.versions[state.table].insert(number);
    }
  }
  for (const CommitId commit : CommitsTouching(states)) {
    purged.migrations +=
        QueryInteger(store, "SELECT undoable FROM commits WHERE id = ?", commit).value_or(0);
  }
  return purged;
}

void Purge(Store& store, std::span<const State> states, std::string_view path,
           std::string_view rest) {
  Ensure(!HasPrepared(store));
  const Redactor redactor(store, states);
  std::set<CommitId> touched = CommitsTouching(states);
  for (const State& state : states) {
    // One that was the present may have been ended since, by the commit that erases it.
    const auto until =
        QueryInteger(store, "DELETE FROM states WHERE id = ? RETURNING until", state.id);
    if (until) touched.insert(*until);
  }
  for (const CommitId commit : touched) {
    Execute(store, "UPDATE commits SET undoable = 0, incomplete = 1 WHERE id = ?", commit);
  }
  redactor.RedactCommits(touched);
  redactor.RedactEvents();
  FreeUnusedTexts(store);

  const Head head = ReadHead(store);
  RecordErasures(store, states, path, std::max(head.at, Now()));
  Execute(store,
          "UPDATE store SET collection_count = collection_count + 1, forgotten = ?1,"
          " purged_in = ?1, erasing = ?2",
          head.commit, Blob{rest});
}

// Even with secure_delete, SQLite leaves copies of cells in the unused parts of its pages.
void Scrub(Store& store, std::chrono::milliseconds patience) {
  EmptyWriteAheadLog(store, patience);  // So that the long part is not done in vain.
  Execute(store, "VACUUM");
  EmptyWriteAheadLog(store, patience);
  store.SyncLog();
}

CommitId LastPurge(Store& store) {
  return QueryInteger(store, "SELECT purged_in FROM store").value_or(0);
}

std::optional<std::string> RestOfErasure(Store& store) {
  return QueryOne(store, FirstText, "SELECT erasing FROM store WHERE erasing IS NOT NULL");
}

void SetRestOfErasure(Store& store, std::optional<std::string_view> rest) {
  store.Write(Store::Sync::kNow, [&] {
    Execute(store, "UPDATE store SET erasing = ?",
            rest ? std::optional(Blob{*rest}) : std::nullopt);
  });
}

}  // namespace datanotes
