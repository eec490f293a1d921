#include "journal/store/succession.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <vector>

#include "base/progress.h"
#include "base/text.h"
#include "journal/store/decode.h"
#include "journal/store/log.h"
#include "journal/store/statement.h"

namespace datanotes {
namespace {

// The states in which an origin counts: those of rows, and the present ones.
std::vector<State> StatesWithOrigins(Store& store, StateId after) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states WHERE id > ? AND (table_id != 0 OR until IS NULL)"
                  " ORDER BY id LIMIT 256",
                  after);
}

}  // namespace

std::vector<std::string> DropNoteIndexes(Store& heir) {
  std::vector<std::string> definitions;
  for (const std::string name : {"states_ended_by_note", "states_ended_by_path"}) {
    definitions.push_back(
        QueryOne(heir, FirstText, "SELECT sql FROM sqlite_schema WHERE name = ?", name).value());
    Execute(heir, "DROP INDEX " + name);
  }
  return definitions;
}

void RestoreNoteIndexes(Store& heir, const std::vector<std::string>& definitions) {
  for (const std::string& definition : definitions) {
    CheckInterrupt();
    Execute(heir, definition);
  }
}

std::optional<Instant> ErasedAt(Store& store, std::string_view path) {
  return QueryInteger(store, "SELECT max(at) FROM erasures WHERE path_digest = ?", Digest(path));
}

void SetOrigins(Store& heir, const std::unordered_map<NoteId, uint64_t>& origins) {
  std::unordered_map<uint64_t, CommitId> held_since;
  for (const auto& [note, origin] : origins) held_since[origin] = INT64_MAX;
  std::unordered_map<NoteId, State> rivals;  // The last state in which each has such an origin.
  for (auto states = StatesWithOrigins(heir, 0); !states.empty();
       states = StatesWithOrigins(heir, states.back().id)) {
    CheckInterrupt();
    for (const State& state : states) {
      const uint64_t own = Digest(state.path);
      const uint64_t had = state.origin != 0 ? state.origin : own;
      const auto wanted = origins.find(state.note);
      if (wanted == origins.end()) {
        if (state.until != 0 && held_since.contains(had)) (rivals[state.note] = state).origin = had;
        continue;
      }
      const uint64_t origin = wanted->second;
      held_since[origin] = std::min(held_since[origin], state.since);
      if (origin == had) continue;
      Execute(heir, "UPDATE states SET origin = ? WHERE id = ?",
              OrNull(static_cast<int64_t>(origin != own ? origin : 0)), state.id);
    }
  }
  for (const auto& [note, state] : rivals) {
    if (state.until <= held_since[state.origin]) continue;
    Execute(heir, "UPDATE states SET origin = ? WHERE note = ? AND until IS NOT NULL",
            Digest(state.path, state.origin + note), note);
  }
}

TableId AddDroppedTable(Store& heir, const std::string& name) {
  const Head head = ReadHead(heir);
  const TableId table = head.last_identity + 1;
  Execute(heir, "UPDATE commits SET highest_identity = ? WHERE id = ?", table, head.commit);
  Execute(heir, "INSERT INTO table_names VALUES (?1, ?2, ?3, ?3)", table, name, head.commit);
  return table;
}

void CarryCounters(Store& old, Store& heir, const std::map<TableId, TableId>& tables) {
  const auto decode = [](const Statement& row) {
    return std::array{row.Integer(0), row.Integer(1), row.Integer(2)};
  };
  for (const auto& [id, at, digest] :
       QueryAll(old, decode, "SELECT id, at, path_digest FROM erasures")) {
    Execute(heir, "INSERT INTO erasures VALUES (?, ?, ?)", id, at, digest);
  }
  LogEntry counters;
  for (const auto& [was, is] : tables) {
    if (const auto key = HighestKey(old, was)) counters.highest_keys[is] = *key;
  }
  AppendReadings(heir, counters);
  // The events that are kept are appended next, and so get their numbers again.
  Execute(heir, "DELETE FROM sqlite_sequence WHERE name = 'events'");
  Execute(heir, "INSERT INTO sqlite_sequence VALUES ('events', ?)", LastExpiredSeq(old));
}

}  // namespace datanotes
