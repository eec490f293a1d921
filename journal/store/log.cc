#include "journal/store/log.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "base/text.h"
#include "journal/store/decode.h"
#include "journal/store/statement.h"

namespace datanotes {
namespace {

void AppendStates(Store& store, const LogEntry& entry) {
  // A state is kept if history was on at any time in its life.
  Statement end(store, R"sql(
    UPDATE states SET until = ?1, loss = CASE
      WHEN digest = 0 THEN NULL
      WHEN table_id = 0 THEN iif(since >= ?3, ?4, NULL)
      WHEN NOT EXISTS (SELECT 1 FROM versions v
                       WHERE v.table_id = states.table_id AND commit_id >= since) THEN ?4 END
    WHERE id = ?2)sql");
  const auto paused_since = QueryInteger(store, "SELECT paused_since FROM store");
  for (const StateId state : entry.ended) {
    end.Run(entry.commit.id, state, paused_since, Loss::kHistoryOff);
  }
  Statement insert(store,
                   "INSERT INTO states VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const State& state : entry.states) {
    insert.Run(state.id, state.note, OrNull(state.previous), state.table, state.kind, state.path,
               state.front, state.body, state.digest, OrNull(state.problems), entry.commit.id,
               OrNull(state.until), OrNull(static_cast<int64_t>(state.origin)),
               state.links.empty() ? std::nullopt : std::optional(Blob{state.links}),
               OrNull(static_cast<int64_t>(state.loss)));
  }
}

void AppendCatalog(Store& store, const LogEntry& entry) {
  const CommitId commit = entry.commit.id;
  if (entry.metastore) {
    Execute(store, "INSERT INTO metastores VALUES (?, ?, ?)", commit, entry.metastore->path,
            entry.metastore->text);
    Execute(store, "UPDATE store SET paused_since = iif(?, NULL, coalesce(paused_since, ?))",
            entry.keeps_plain_notes, commit);
  }
  for (const TableId table : entry.unnamed) {
    Execute(store, "UPDATE table_names SET until = ? WHERE table_id = ? AND until IS NULL", commit,
            table);
  }
  for (const TableName& name : entry.named) {
    Execute(store, "INSERT INTO table_names VALUES (?, ?, ?, NULL)", name.table, name.name, commit);
  }
  for (const ColumnRename& rename : entry.renames) {
    Execute(store, "INSERT INTO column_renames VALUES (NULL, ?, ?, ?, ?)", rename.table,
            rename.commit, rename.from, rename.to);
  }
}

void AppendVersions(Store& store, const LogEntry& entry) {
  for (const Version& version : entry.versions) {
    Execute(store, "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            version.table, version.number, entry.commit.id, version.operation, version.first_state,
            version.last_state, version.inserted, version.updated, version.deleted,
            version.metadata_changed, version.violations, version.ended);
  }
  for (const TableId table : entry.history_ended) {
    Execute(store,
            "UPDATE versions SET ended = ?2 WHERE table_id = ?1 AND ended IS NULL"
            " AND number = (SELECT max(number) FROM versions WHERE table_id = ?1)",
            table, entry.commit.at);
  }
}

void AppendEvents(Store& store, const LogEntry& entry) {
  Statement insert(store, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Event& event : entry.events) {
    insert.Run(entry.commit.id, event.kind, event.table, OrNull(event.before), OrNull(event.after),
               OrNull(event.violations), event.version, OrNull(event.details),
               OrNull(event.carried));
  }
}

Version DecodeVersion(const Statement& row) {
  return {.table = static_cast<TableId>(row.Integer(0)),
          .number = row.Integer(1),
          .commit = row.Integer(2),
          .operation = row.Text(3),
          .first_state = row.Integer(4),
          .last_state = row.Integer(5),
          .inserted = row.Integer(6),
          .updated = row.Integer(7),
          .deleted = row.Integer(8),
          .metadata_changed = row.Integer(9) != 0,
          .violations = row.OptionalInteger(10),
          .ended = row.OptionalInteger(11),
          .at = row.Integer(12),
          .newest_state = row.Integer(13)};
}

// The version whose number `sql` selects, if it was made by `horizon`.
template <typename... Parameters>
std::optional<Version> PickVersion(Store& store, TableId table, CommitId horizon,
                                   std::string_view sql, const Parameters&... parameters) {
  Statement number(store, sql, table, parameters...);
  return number.Step() ? FindVersion(store, table, number.Integer(0), horizon) : std::nullopt;
}

}  // namespace

void AppendCommit(Store& store, const LogEntry& entry) {
  const Commit& commit = entry.commit;
  Execute(store, "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)", commit.id,
          commit.at, OrNull(commit.op), OrNull(commit.migration_id), commit.undoable,
          OrNull(commit.details), commit.last_state, commit.last_identity, commit.origin);
  for (const CommitId undone : entry.undoes) {
    Execute(store, "INSERT OR IGNORE INTO undos VALUES (?, ?)", undone, commit.id);
  }
  AppendStates(store, entry);
  AppendCatalog(store, entry);
}

void AppendReadings(Store& store, const LogEntry& entry) {
  AppendVersions(store, entry);
  AppendEvents(store, entry);
  for (const auto& [table, key] : entry.highest_keys) {
    Execute(store,
            "INSERT INTO key_counters VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET highest = ?2 WHERE highest < ?2",
            table, key);
  }
}

std::string FreeMigrationId(Store& store, const std::string& stem) {
  const auto id = [&](int64_t n) { return n == 1 ? stem : fmt::format("{}-{}", stem, n); };
  const auto is_taken = [&](int64_t n) {
    return QueryInteger(store, "SELECT 1 FROM commits WHERE migration_id = ?", id(n)).has_value();
  };
  int64_t free = 1;
  store.Read([&] {
    while (is_taken(free)) free *= 2;
    for (int64_t taken = free / 2; taken + 1 < free;) {
      const int64_t middle = std::midpoint(taken, free);
      (is_taken(middle) ? taken : free) = middle;
    }
  });
  return id(free);
}

std::string HistoryId(Store& store) {
  Statement row(store, "SELECT history_id FROM store");
  if (!row.Step()) store.FailDamaged("its history has no id");
  return row.Text(0);
}

CommitId EarliestRevision(Store& store) {
  return QueryInteger(store, "SELECT earliest FROM store").value_or(1);
}

std::optional<int64_t> HighestKey(Store& store, TableId table) {
  return QueryInteger(store, "SELECT highest FROM key_counters WHERE table_id = ?", table);
}

int64_t CountErasures(Store& store) {
  return QueryInteger(store, "SELECT max(id) FROM erasures").value_or(0);
}

bool WasErased(Store& store, std::string_view path) {
  return QueryInteger(store, "SELECT 1 FROM erasures WHERE path_digest = ?", Digest(path))
      .has_value();
}

Head ReadHead(Store& store) {
  Statement row(store,
                "SELECT id, at, last_state, highest_identity,"
                " (SELECT seq FROM sqlite_sequence WHERE name = 'events')"
                " FROM commits ORDER BY id DESC LIMIT 1");
  if (!row.Step()) return {};
  return {.commit = row.Integer(0),
          .at = row.Integer(1),
          .last_state = row.Integer(2),
          .last_identity = static_cast<uint32_t>(row.Integer(3)),
          .last_seq = row.Integer(4)};
}

std::optional<Commit> FindCommit(Store& store, CommitId commit) {
  return QueryOne(store, DecodeCommit, "SELECT * FROM commits WHERE id = ?", commit);
}

Json DetailsOf(const Commit& commit) {
  return commit.details.empty() ? Json::object() : ParseJson(commit.details, "a commit's details");
}

std::vector<State> PresentStates(Store& store, StateId after) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states WHERE id > ? AND until IS NULL ORDER BY id", after);
}

std::optional<std::vector<NoteId>> NotesChangedSince(Store& store, CommitId commit) {
  std::optional<std::vector<NoteId>> notes;
  store.Read([&] {
    if (QueryInteger(store, "SELECT forgotten FROM store") > commit) return;
    notes = QueryAll(
        store, DecodeNoteId,
        "SELECT note FROM states INDEXED BY states_ended WHERE until > ?1 AND since <= ?1", commit);
  });
  return notes;
}

std::optional<State> FindState(Store& store, StateId state) {
  auto found = QueryOne(store, DecodeState, "SELECT * FROM states WHERE id = ?", state);
  if (found && found->is_hole()) found.reset();
  return found;
}

std::vector<StateId> EndedStates(Store& store, TableId table, CommitId commit, CommitId horizon) {
  return QueryAll(store, FirstInteger,
                  "SELECT id FROM states INDEXED BY states_ended_by_table"
                  " WHERE table_id = ?1 AND until > ?2 AND until <= ?3 AND since <= ?2",
                  table, commit, horizon);
}

MetastoreState MetastoreAt(Store& store, CommitId commit) {
  Statement row(store,
                "SELECT * FROM metastores WHERE commit_id <= ? ORDER BY commit_id DESC LIMIT 1",
                commit);
  if (!row.Step()) return {};
  return {.commit = row.Integer(0), .path = row.Text(1), .text = row.Integer(2)};
}

std::vector<TableName> TableNamesAt(Store& store, CommitId commit) {
  const auto decode = [](const Statement& row) {
    return TableName{static_cast<TableId>(row.Integer(0)), row.Text(1), row.Integer(2),
                     row.Integer(3)};
  };
  return QueryAll(store, decode,
                  "SELECT table_id, name, since, iif(until <= ?1, until, NULL) FROM table_names"
                  " WHERE since <= ?1 ORDER BY rowid",
                  commit);
}

std::vector<ColumnRename> ColumnRenamesAt(Store& store, CommitId commit) {
  const auto decode = [](const Statement& row) {
    return ColumnRename{static_cast<TableId>(row.Integer(1)), row.Integer(2), row.Text(3),
                        row.Text(4)};
  };
  return QueryAll(store, decode, "SELECT * FROM column_renames WHERE commit_id <= ? ORDER BY id",
                  commit);
}

std::optional<Version> FindVersion(Store& store, TableId table, int64_t number, CommitId horizon) {
  return QueryOne(store, DecodeVersion,
                  "SELECT v.*, c.at, c.last_state FROM versions v JOIN commits c"
                  " ON c.id = commit_id WHERE table_id = ? AND number = ? AND commit_id <= ?",
                  table, number, horizon);
}

std::optional<Version> FirstVersion(Store& store, TableId table, CommitId horizon) {
  return PickVersion(store, table, horizon,
                     "SELECT number FROM versions WHERE table_id = ? ORDER BY number LIMIT 1");
}

std::optional<Version> LastVersion(Store& store, TableId table, CommitId horizon) {
  return PickVersion(store, table, horizon,
                     "SELECT number FROM versions WHERE table_id = ? AND commit_id <= ?"
                     " ORDER BY commit_id DESC LIMIT 1",
                     horizon);
}

// A table's kept versions are numbered without gaps and their times rise, so they can be bisected.
std::optional<Version> VersionAtTime(Store& store, TableId table, Instant instant,
                                     CommitId horizon) {
  std::optional<Version> found;
  store.Read([&] {
    const auto first = FirstVersion(store, table, horizon);
    const auto last = LastVersion(store, table, horizon);
    if (!first || !last) return;
    for (int64_t low = first->number, late = last->number + 1; low < late;) {
      const int64_t middle = std::midpoint(low, late);
      auto version = FindVersion(store, table, middle, horizon);
      if (version && version->at <= instant) {
        found = std::move(version);
        low = middle + 1;
      } else {
        late = middle;
      }
    }
  });
  return found;
}

std::vector<Event> ReadEvents(Store& store, int64_t after, int64_t until, int64_t limit) {
  const auto read = [](const Statement& row) {
    return Event{.seq = row.Integer(0),
                 .commit = row.Integer(1),
                 .kind = static_cast<EventKind>(row.Integer(2)),
                 .table = static_cast<TableId>(row.Integer(3)),
                 .before = row.Integer(4),
                 .after = row.Integer(5),
                 .violations = row.Text(6),
                 .version = row.OptionalInteger(7),
                 .details = row.Text(8),
                 .carried = row.Text(9)};
  };
  return QueryAll(store, read,
                  "SELECT * FROM events WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?", after,
                  until, limit);
}

int64_t LastExpiredSeq(Store& store) {
  return QueryInteger(store,
                      "SELECT coalesce((SELECT min(seq) - 1 FROM events), "
                      "(SELECT seq FROM sqlite_sequence WHERE name = 'events'))")
      .value_or(0);
}

}  // namespace datanotes
