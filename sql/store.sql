-- The store: one log, of which versions, changes, events and undo are readings.
-- Times are milliseconds since 1970, UTC. PRAGMA user_version holds the format.

-- One row.
CREATE TABLE store (
  name            TEXT NOT NULL,               -- Random; ties a cache file to this store.
  collections     INTEGER NOT NULL DEFAULT 0,  -- How often the collector has run,
  collected_at    INTEGER NOT NULL,            -- when it last did,
  collected_state INTEGER NOT NULL DEFAULT 0,  -- and the newest state at that time.
  forgotten       INTEGER NOT NULL DEFAULT 0   -- The last commit that ended something collected.
) STRICT;
INSERT INTO store (name, collected_at) VALUES (lower(hex(randomblob(16))), unixepoch() * 1000);

-- A zstd frame that holds one or more texts, each after its length in four little-endian bytes. A
-- text's id is its pack's id * 65536 + its place in the pack; 0 is the empty text. A text that has
-- been freed keeps its place, with the length 0.
CREATE TABLE packs (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  base  INTEGER,           -- The text that the frame was compressed against, if any.
  depth INTEGER NOT NULL,  -- At most this many packs must be read before this one.
  texts INTEGER NOT NULL,  -- How many it holds that have not been freed.
  bytes BLOB NOT NULL
) STRICT;

CREATE TABLE commits (
  id            INTEGER PRIMARY KEY,
  at            INTEGER NOT NULL,  -- Strictly increases.
  op            TEXT,              -- NULL for hand edits.
  migration_id  TEXT,
  undoable      INTEGER NOT NULL,
  details       TEXT,              -- JSON: summary, statement, actor, user_name.
  last_state    INTEGER NOT NULL,  -- The highest ids given out so far.
  last_identity INTEGER NOT NULL
) STRICT;
CREATE INDEX commits_by_migration ON commits (migration_id) WHERE migration_id IS NOT NULL;

-- One commit may undo several.
CREATE TABLE undos (
  undone    INTEGER NOT NULL,
  commit_id INTEGER NOT NULL,
  PRIMARY KEY (undone, commit_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX undos_by_commit ON undos (commit_id);

-- What a note held from one commit until another. Ids rise with commits and are never reused.
CREATE TABLE states (
  id       INTEGER PRIMARY KEY,
  note     INTEGER NOT NULL,  -- Its identity, which survives edits and moves.
  previous INTEGER,           -- Its state before this one, which may have been collected.
  table_id INTEGER NOT NULL,  -- 0 if it is no row.
  kind     INTEGER NOT NULL,
  path     TEXT NOT NULL,
  front    INTEGER NOT NULL,
  body     INTEGER,           -- NULL once only an event needs this state.
  digest   INTEGER NOT NULL,  -- XXH3 of the whole text.
  -- JSON. For what is not read as a note, a list of problems; the first may have a sixth field, the
  -- note's links, and a seventh, its origin. For any other note, NULL or its origin: the number from
  -- which a row's id derives, where that is not the XXH3 of this path.
  fault    TEXT,
  since    INTEGER NOT NULL,
  until    INTEGER            -- NULL while it is the present.
) STRICT;
CREATE INDEX states_ended ON states (until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_table ON states (table_id, until, since) WHERE until IS NOT NULL;

-- A row for each commit that changed the metastore.
CREATE TABLE metastores (
  commit_id INTEGER PRIMARY KEY,
  path      TEXT NOT NULL,  -- '' if the commit left none.
  text      INTEGER NOT NULL
) STRICT;

-- A table keeps its identity through renames, and through being dropped and brought back.
CREATE TABLE table_names (
  table_id INTEGER NOT NULL,
  name     TEXT NOT NULL,
  since    INTEGER NOT NULL,
  until    INTEGER
) STRICT;

CREATE TABLE column_renames (
  id        INTEGER PRIMARY KEY,
  table_id  INTEGER NOT NULL,
  commit_id INTEGER NOT NULL,
  old_name  TEXT NOT NULL,
  new_name  TEXT NOT NULL
) STRICT;

-- No row is added while a table's history is off.
CREATE TABLE versions (
  table_id         INTEGER NOT NULL,
  number           INTEGER NOT NULL,
  commit_id        INTEGER NOT NULL,
  operation        TEXT NOT NULL,
  first_state      INTEGER NOT NULL,  -- The states that it added lie in this range of ids.
  last_state       INTEGER NOT NULL,
  inserted         INTEGER NOT NULL,
  updated          INTEGER NOT NULL,
  deleted          INTEGER NOT NULL,
  metadata_changed INTEGER NOT NULL,
  violations       INTEGER,           -- For hand edits only.
  ended            INTEGER,           -- When history was turned off after it.
  PRIMARY KEY (table_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX versions_by_commit ON versions (table_id, commit_id);

CREATE TABLE events (
  seq        INTEGER PRIMARY KEY AUTOINCREMENT,
  commit_id  INTEGER NOT NULL,
  kind       INTEGER NOT NULL,
  table_id   INTEGER NOT NULL,
  before     INTEGER,  -- States.
  after      INTEGER,
  violations TEXT      -- JSON, for hand edits only.
) STRICT;

CREATE TABLE webhooks (
  id            TEXT PRIMARY KEY,
  url           TEXT NOT NULL,
  secret        TEXT NOT NULL,
  filters       TEXT NOT NULL,     -- JSON.
  created_at    INTEGER NOT NULL,
  cursor        INTEGER NOT NULL,  -- The last event that is delivered or passed over.
  failures      INTEGER NOT NULL DEFAULT 0,
  retry_at      INTEGER,
  last_delivery INTEGER,
  last_error    TEXT
) STRICT;

-- The commit, if any, that is past its commit point and not yet in the log.
CREATE TABLE prepared (
  id         INTEGER PRIMARY KEY CHECK (id = 1),
  first_pack INTEGER NOT NULL,  -- The packs that were written for it.
  last_pack  INTEGER NOT NULL,
  plan       BLOB NOT NULL
) STRICT;
