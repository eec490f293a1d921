#include "journal/store/migrations.h"

#include <unordered_map>
#include <utility>

#include "journal/store/decode.h"
#include "journal/store/past_states.h"
#include "journal/store/statement.h"

namespace datanotes {

std::optional<Commit> FindMigration(Store& store, std::string_view migration_id, CommitId horizon) {
  return QueryOne(store, DecodeCommit,
                  "SELECT * FROM commits WHERE migration_id = ? AND id <= ? ORDER BY id DESC",
                  migration_id, horizon);
}

std::optional<Commit> LastMigration(Store& store, CommitId horizon) {
  return QueryOne(store, DecodeCommit,
                  "SELECT * FROM commits WHERE id <= ? AND +migration_id IS NOT NULL"
                  " ORDER BY id DESC LIMIT 1",
                  horizon);
}

std::optional<Commit> StandingUndo(Store& store, CommitId migration, CommitId horizon) {
  const auto last_undo_of = [&](CommitId commit) {
    return QueryOne(store, DecodeCommit,
                    "SELECT c.* FROM undos JOIN commits c ON id = commit_id"
                    " WHERE undone = ? AND commit_id <= ? ORDER BY commit_id DESC LIMIT 1",
                    commit, horizon);
  };
  auto undo = last_undo_of(migration);
  bool stands = false;
  for (auto link = undo; link; link = last_undo_of(link->id)) stands = !stands;
  return stands ? undo : std::nullopt;
}

std::vector<std::string> MigrationsUndoneBy(Store& store, CommitId commit) {
  return QueryAll(
      store, FirstText,
      "SELECT coalesce(migration_id, id) FROM undos JOIN commits ON id = undone WHERE commit_id = ?"
      " ORDER BY undone",
      commit);
}

bool StateChange::ChangesFile() const {
  return !before || !after || before->path != after->path || before->digest != after->digest;
}

std::vector<StateChange> ChangesOf(Store& store, const Commit& migration) {
  std::vector<StateChange> changes;
  std::unordered_map<NoteId, size_t> places;
  store.Read([&] {
    for (State& state : StatesAddedBy(store, migration)) {
      places[state.note] = changes.size();
      changes.push_back({.after = std::move(state)});
    }
    for (State& state : StatesEndedBetween(store, migration.id - 1, migration.id)) {
      const auto place = places.find(state.note);
      (place != places.end() ? changes[place->second] : changes.emplace_back()).before =
          std::move(state);
    }
  });
  return changes;
}

}  // namespace datanotes
