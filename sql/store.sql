-- The store: one log, of which versions, changes, events and undo are readings.
-- Times are milliseconds since 1970, UTC. PRAGMA user_version holds the format.

-- One row.
CREATE TABLE store (
  history_id       TEXT NOT NULL,               -- Random. A history that is renumbered gets another.
  collection_count INTEGER NOT NULL DEFAULT 0,  -- How often the collector has run,
  collected_at     INTEGER NOT NULL,            -- when it last did,
  collected_state  INTEGER NOT NULL DEFAULT 0,  -- and the newest state at that time.
  forgotten        INTEGER NOT NULL DEFAULT 0,  -- The last commit that ended something collected.
  -- From this commit on, every commit is here, and each file that there was after it has a state.
  earliest         INTEGER NOT NULL DEFAULT 1,
  paused_since     INTEGER,                     -- The commit that turned plain notes' history off.
  purged_in        INTEGER,                     -- The commit that last erased a note.
  -- Set until that erasure is finished: the files to delete, or empty once only bytes are left.
  erasing          BLOB
) STRICT;
INSERT INTO store (history_id, collected_at)
VALUES (lower(hex(randomblob(16))), unixepoch() * 1000);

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

-- A commit's id is its revision.
CREATE TABLE commits (
  id               INTEGER PRIMARY KEY,
  at               INTEGER NOT NULL,  -- Strictly increases.
  op               TEXT,              -- Of a commit by SQL.
  migration_id     TEXT,
  undoable         INTEGER NOT NULL,  -- Whether its states are held for undo, history or not.
  details          TEXT,              -- JSON: summary, statement, actor, user_name.
  last_state       INTEGER NOT NULL,  -- The highest ids given out so far.
  highest_identity INTEGER NOT NULL,
  origin           INTEGER NOT NULL DEFAULT 0,  -- 0 SQL, 1 hand edits, 2 git, 3 a first look.
  first_at         INTEGER,                     -- What `at` was, if it has been dated anew.
  incomplete       INTEGER NOT NULL DEFAULT 0   -- Whether a change of its has left the log.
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
  body     INTEGER,           -- NULL once it is freed. In a hole, `front` and `digest` are 0 too.
  digest   INTEGER NOT NULL,  -- XXH3 of the whole text; 0 for a file that is known by path only.
  problems TEXT,              -- JSON, of what is not read as a note.
  since    INTEGER NOT NULL,
  until    INTEGER,           -- NULL while it is the present.
  origin   INTEGER,           -- What a row's id derives from, where that is not this path's XXH3.
  links    BLOB,              -- Of a note that cannot be read.
  -- Why history does not keep its text: 1 history was off, 2 a vacuum. Once no undo and no event
  -- needs the text either, the state is a hole, which says only that the file was there. One hole
  -- may stand for several states in a row.
  loss     INTEGER
) STRICT;
CREATE INDEX states_ended ON states (until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_table ON states (table_id, until, since) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_note ON states (note, until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_path ON states (path, until) WHERE until IS NOT NULL;

-- The notes that have been erased, of which nothing else is left.
CREATE TABLE erasures (
  id          INTEGER PRIMARY KEY,
  at          INTEGER NOT NULL,
  path_digest INTEGER NOT NULL  -- XXH3.
) STRICT;

-- The highest value that a table's INTEGER PRIMARY KEY has had.
CREATE TABLE key_counters (
  table_id INTEGER PRIMARY KEY,
  highest  INTEGER NOT NULL
) STRICT;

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
  table_id   INTEGER NOT NULL,  -- 0 for a note that is no row.
  before     INTEGER,           -- States.
  after      INTEGER,
  violations TEXT,              -- JSON, for hand edits only.
  version    INTEGER,           -- The table's, if its history is on.
  details    TEXT,              -- JSON: how the metastore changed the table, or an erased row's id.
  carried    TEXT               -- JSON: the whole of an event that came from a replaced store.
) STRICT;

CREATE TABLE webhooks (
  id            TEXT PRIMARY KEY,
  url           TEXT NOT NULL,
  secret        TEXT NOT NULL,
  filters       TEXT NOT NULL,     -- JSON.
  created_at    INTEGER NOT NULL,
  last_seq      INTEGER NOT NULL,  -- The last event that is delivered or passed over.
  failures      INTEGER NOT NULL DEFAULT 0,
  retry_at      INTEGER,
  last_delivery INTEGER,
  last_error    TEXT,
  headers       TEXT               -- JSON.
) STRICT;

-- The commit, if any, that is past its commit point and not yet in the log.
CREATE TABLE prepared (
  id         INTEGER PRIMARY KEY CHECK (id = 1),
  first_pack INTEGER NOT NULL,  -- The packs that were written for it.
  last_pack  INTEGER NOT NULL,
  plan       BLOB NOT NULL
) STRICT;
