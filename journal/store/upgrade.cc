// From format 1 to that of sql/store.sql.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "journal/store/log.h"
#include "journal/store/statement.h"
#include "journal/store/store.h"
#include "journal/store/texts/texts.h"
#include "vault/schema/schema.h"

namespace datanotes {
namespace {

// The older release checks the format only when it opens a store. The first four columns are named
// anew to stop it: it reads one of them to save a cache, to store a text or collect, to find the
// log's end, and to deliver events.
constexpr const char* kFormat2Tables = R"sql(
  ALTER TABLE store RENAME name TO history_id;
  ALTER TABLE store RENAME collections TO collection_count;
  ALTER TABLE commits RENAME last_identity TO highest_identity;
  ALTER TABLE webhooks RENAME cursor TO last_seq;

  ALTER TABLE store ADD earliest INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE store ADD paused_since INTEGER;
  ALTER TABLE store ADD purged_in INTEGER;
  ALTER TABLE store ADD erasing BLOB;
  ALTER TABLE commits ADD origin INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE commits ADD first_at INTEGER;
  ALTER TABLE commits ADD incomplete INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE states RENAME fault TO problems;
  ALTER TABLE states ADD origin INTEGER;
  ALTER TABLE states ADD links BLOB;
  ALTER TABLE states ADD loss INTEGER;
  ALTER TABLE events ADD version INTEGER;
  ALTER TABLE events ADD details TEXT;
  ALTER TABLE events ADD carried TEXT;
  ALTER TABLE webhooks ADD headers TEXT;
  CREATE INDEX states_ended_by_note ON states (note, until) WHERE until IS NOT NULL;
  CREATE INDEX states_ended_by_path ON states (path, until) WHERE until IS NOT NULL;
  CREATE TABLE erasures (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, path_digest INTEGER NOT NULL) STRICT;
  CREATE TABLE key_counters (table_id INTEGER PRIMARY KEY, highest INTEGER NOT NULL) STRICT;
)sql";

void UpgradeCommits(Store& store) {
  Execute(store, "UPDATE commits SET origin = iif(id = 1, ?, ?) WHERE op IS NULL",
          CommitOrigin::kFirstLook, CommitOrigin::kHand);
  Execute(store, R"sql(
    UPDATE commits
    SET first_at = details ->> 'clock', details = nullif(json_remove(details, '$.clock'), '{}')
    WHERE details ->> 'clock' IS NOT NULL)sql");
  Execute(store, R"sql(
    UPDATE events SET version = (
      SELECT number FROM versions v
      WHERE v.table_id = events.table_id AND v.commit_id = events.commit_id))sql");
  // Format 1 dropped states and commits without a trace, so revisions begin after the last such.
  Execute(store, R"sql(
    UPDATE store SET earliest = max(1, forgotten, coalesce(
      (SELECT max(id) FROM commits WHERE id - 1 NOT IN (SELECT id FROM commits)), 1)))sql");
}

// Format 1 had the origin in place of the problems, or with the links at the end of the first.
void SplitFaults(Store& store) {
  constexpr size_t kLinksField = 5;
  constexpr size_t kOriginField = 6;
  const auto decode = [](const Statement& row) { return std::pair(row.Integer(0), row.Text(1)); };
  for (const auto& [id, fault] :
       QueryAll(store, decode, "SELECT id, problems FROM states WHERE problems IS NOT NULL")) {
    Json json = Json::parse(fault);
    State state;
    if (json.is_number()) {
      state.origin = json.get<uint64_t>();
    } else {
      auto& first = json.at(0).get_ref<Json::array_t&>();
      if (first.size() > kLinksField) state.links = first[kLinksField].get<std::string>();
      if (first.size() > kOriginField) state.origin = first[kOriginField].get<uint64_t>();
      first.resize(kLinksField);
      state.problems = Dump(json);
    }
    Execute(store,
            "UPDATE states SET problems = ?, origin = nullif(?, 0), links = nullif(?, x'')"
            " WHERE id = ?",
            OrNull(state.problems), state.origin, Blob{state.links}, id);
  }
}

// A metastore that this release cannot read errs on the side of keeping.
bool KeepsPlainNotes(Store& store) {
  MetastoreState metastore = MetastoreAt(store, INT64_MAX);
  std::string text = ReadText(store, metastore.text);
  try {
    return ParseSchema(std::move(metastore.path), std::move(text))->config.plain_history;
  } catch (const Error&) {
    return true;
  }
}

// What no version and no revision holds expires as it would have.
void MarkLosses(Store& store) {
  const bool keeps = KeepsPlainNotes(store);
  Execute(store, "UPDATE store SET paused_since = iif(?, NULL, 1)", keeps);
  Execute(store, R"sql(
    UPDATE states SET loss = ?1 WHERE until IS NOT NULL AND CASE
      WHEN body IS NULL THEN 1
      WHEN table_id = 0 THEN until < (SELECT earliest FROM store) OR (digest != 0 AND NOT ?2)
      ELSE NOT EXISTS (SELECT 1 FROM versions v WHERE v.table_id = states.table_id
                       AND commit_id >= since AND commit_id < until) END)sql",
          Loss::kHistoryOff, keeps);
}

}  // namespace

void Store::UpgradeFormat1() {
  Run(kFormat2Tables);
  UpgradeCommits(*this);
  SplitFaults(*this);
  MarkLosses(*this);
}

}  // namespace datanotes
