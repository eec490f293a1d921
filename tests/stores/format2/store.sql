PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA application_id = 1145982804;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE column_renames (
  id        INTEGER PRIMARY KEY,
  table_id  INTEGER NOT NULL,
  commit_id INTEGER NOT NULL,
  old_name  TEXT NOT NULL,
  new_name  TEXT NOT NULL
) STRICT;
INSERT INTO "column_renames" VALUES(1,3,5,'rating','stars');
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
INSERT INTO "commits" VALUES(1,1798889660712,NULL,NULL,0,NULL,1,2,3,NULL,0);
INSERT INTO "commits" VALUES(2,1798889660715,'create_table','20270102T113420-create_table-create-table-main-public-film',0,'{"summary":"create table main.public.film","actor":{"harness":"sqlite"},"user_name":"user"}',1,3,0,NULL,0);
INSERT INTO "commits" VALUES(3,1798889660761,'insert_row','20270102T113420-insert_row-insert-into-film',1,'{"summary":"insert into film","statement":"INSERT INTO film(title, body)\n  VALUES (''Nosferatu'', ''A count buys a house.''), (''Metropolis'', ''A city.'');","actor":{"harness":"sqlite"},"user_name":"user"}',3,7,0,NULL,0);
INSERT INTO "commits" VALUES(4,1798889660813,'update_row','20270102T113420-update_row-update-film',1,'{"summary":"update film","statement":"UPDATE film SET rating = 4, body = body || '' He brings rats.'' WHERE title = ''Nosferatu'';","actor":{"harness":"sqlite"},"user_name":"user"}',4,7,0,NULL,0);
INSERT INTO "commits" VALUES(5,1798889660826,'rename_column','20270102T113420-rename_column-rename-column-main-public-film',1,'{"summary":"rename column main.public.film.rating to stars","statement":"SELECT rename_column(''film'', ''rating'', ''stars'');","actor":{"harness":"sqlite"},"user_name":"user"}',5,7,0,NULL,0);
INSERT INTO "commits" VALUES(6,1798889660851,'update_row','20270102T113420-update_row-update-film-2',1,'{"summary":"update film","statement":"UPDATE film SET title = ''Nosferatu-1922'' WHERE title = ''Nosferatu'';","actor":{"harness":"sqlite"},"user_name":"user"}',7,7,0,NULL,0);
INSERT INTO "commits" VALUES(7,1798889660875,'delete_rows','20270102T113420-delete_rows-archive-1-rows-of-film',1,'{"summary":"archive 1 rows of film","statement":"DELETE FROM film WHERE title = ''Metropolis'';","actor":{"harness":"sqlite"},"user_name":"user"}',8,7,0,NULL,0);
INSERT INTO "commits" VALUES(8,1798889660891,'undo_migration','20270102T113420-undo_migration-undo-20270102t113420-delete_ro',1,'{"summary":"undo 20270102T113420-delete_rows-archive-1-rows-of-film","statement":"SELECT undo_migration((SELECT migration_id FROM list_migrations LIMIT 1));","actor":{"harness":"sqlite"},"user_name":"user"}',9,7,0,NULL,0);
INSERT INTO "commits" VALUES(9,1798889660919,NULL,NULL,0,NULL,10,7,1,NULL,0);
CREATE TABLE erasures (
  id          INTEGER PRIMARY KEY,
  at          INTEGER NOT NULL,
  path_digest INTEGER NOT NULL  -- XXH3.
) STRICT;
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
INSERT INTO "events" VALUES(1,2,4,0,NULL,NULL,NULL,NULL,'[{"table_id":3,"table":"main.public.film","change":"made","version":0,"columns":[{"name":"id","type":"string","change":"added"},{"name":"title","type":"string","change":"added"},{"name":"rating","type":"integer","change":"added"}]}]',NULL);
INSERT INTO "events" VALUES(2,3,0,3,NULL,2,NULL,1,NULL,NULL);
INSERT INTO "events" VALUES(3,3,0,3,NULL,3,NULL,1,NULL,NULL);
INSERT INTO "events" VALUES(4,4,1,3,2,4,NULL,2,NULL,NULL);
INSERT INTO "events" VALUES(5,5,4,0,NULL,NULL,NULL,NULL,'[{"table_id":3,"table":"main.public.film","change":"altered","version":3,"columns":[{"name":"stars","type":"integer","change":"renamed","old_name":"rating"}]}]',NULL);
INSERT INTO "events" VALUES(6,5,1,3,4,5,NULL,3,NULL,NULL);
INSERT INTO "events" VALUES(7,6,1,0,1,6,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES(8,6,3,3,5,7,NULL,4,NULL,NULL);
INSERT INTO "events" VALUES(9,6,1,3,5,7,NULL,4,NULL,NULL);
INSERT INTO "events" VALUES(10,7,2,3,3,NULL,NULL,5,NULL,NULL);
INSERT INTO "events" VALUES(11,8,0,3,NULL,9,NULL,6,NULL,NULL);
INSERT INTO "events" VALUES(12,9,1,3,9,10,'{"violations":[]}',7,NULL,NULL);
CREATE TABLE key_counters (
  table_id INTEGER PRIMARY KEY,
  highest  INTEGER NOT NULL
) STRICT;
CREATE TABLE metastores (
  commit_id INTEGER PRIMARY KEY,
  path      TEXT NOT NULL,  -- '' if the commit left none.
  text      INTEGER NOT NULL
) STRICT;
INSERT INTO "metastores" VALUES(2,'datanotes/metastore.yaml',131072);
INSERT INTO "metastores" VALUES(5,'datanotes/metastore.yaml',458752);
CREATE TABLE packs (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  base  INTEGER,           -- The text that the frame was compressed against, if any.
  depth INTEGER NOT NULL,  -- At most this many packs must be read before this one.
  texts INTEGER NOT NULL,  -- How many it holds that have not been freed.
  bytes BLOB NOT NULL
) STRICT;
INSERT INTO "packs" VALUES(1,NULL,0,1,X'28B52FFD2417B9000013000000536177205B5B4E6F736665726174755D5D2E0A04993A2D');
INSERT INTO "packs" VALUES(2,NULL,0,1,X'28B52FFD640802C50A0086D53F2420A95807670C4429B9ADE584C884845C089804B2000EC3716E69D849D42690081D8CD001350037003400AC61B04699C4156305C19EB64FCED7F1D3CCF693469F10E108B96EC647DED6674FDF6EAA74C9ADFFC0CB758EF6B71D5CC06000080891FFD768DB92FFAFA8C71AFD8A921074DABA949DB1AFA6085B72FB1505F1F3E05234F1281A8753E0580EB33056E12CCC62D158B46176093B25FCE6CF36F2946C841EC796571B999AF197683AB812AE56E2B6A21E16D635B7C2E16A237DEBF879903B02FFC8F1F37FB173664A5C68FB716B940B3D6DEB71A57D04CB34BAE4F7DFB6C97BE525BF1F4734248307047239308151715C72997CCBE6BC9A9AFB2DE32100790CA06DE9E0F18251AC097E1AC8A84104BD00E0F55721DA9128F408D26EC9128A5790EC2149A066902162B91CA849C082A8076331602D783AD4092D195A548F9C5823141CF09AD9F07BF9C6245C715EC36C507BC44A8F75');
INSERT INTO "packs" VALUES(3,NULL,0,2,X'28B52FFD24BDDD030062C81B1C60A5DA0644E3E7A726B24719C0F3829F16120555B9AB854510487628F81FA1768DD33C6F05C999B8AD6496EC9324B16B20E55501FF63F4F459869A01B1AC7BFD50612D21ACAC52B5AE38D78DA5F2998E7D439486E861104B6B645C7301D08E454E11D0CA10CB3AA60FFF0FC34008020000313EC2284401F46E5868');
INSERT INTO "packs" VALUES(4,NULL,0,2,X'28B52FFD2424210100150000004120636F756E742062757973206120686F7573652E070000004120636974792E90A49007');
INSERT INTO "packs" VALUES(5,196608,1,1,X'28B52FFD2468CD00009064000000726174696E673A20340A2D2D2D0A0100134E8108318F9455');
INSERT INTO "packs" VALUES(6,262144,1,1,X'28B52FFD2429D50000A025000000204865206272696E677320726174732E0100FC4D22409D32CC');
INSERT INTO "packs" VALUES(7,131072,1,1,X'28B52FFD640702AD00004003030000737461720310090A11C01921DC16564427959748');
INSERT INTO "packs" VALUES(8,327680,2,1,X'28B52FFD2467C50000886300000073746172733A20340A2D2D2D0A0100B34E81080A293E9E');
INSERT INTO "packs" VALUES(9,524288,3,1,X'28B52FFD246C9D000048680000002D3139323202006FC85AD429100189853690');
INSERT INTO "packs" VALUES(10,65536,1,1,X'28B52FFD241C9D000068180000002D313932325D5D2E0A0100DA4D22A42A9ACE');
INSERT INTO "packs" VALUES(11,262145,1,1,X'28B52FFD2415A90000110000004120636974792E204120726F626F742E0A726F9D4A');
CREATE TABLE prepared (
  id         INTEGER PRIMARY KEY CHECK (id = 1),
  first_pack INTEGER NOT NULL,  -- The packs that were written for it.
  last_pack  INTEGER NOT NULL,
  plan       BLOB NOT NULL
) STRICT;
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
INSERT INTO "states" VALUES(1,2,NULL,0,0,'Diary.md',0,65536,480810664554535428,NULL,1,6,NULL,NULL,NULL);
INSERT INTO "states" VALUES(2,5,NULL,3,0,'datanotes/main/public/film/Nosferatu.md',196608,262144,-1514154194982179551,NULL,3,4,NULL,NULL,NULL);
INSERT INTO "states" VALUES(3,7,NULL,3,0,'datanotes/main/public/film/Metropolis.md',196609,262145,6150691277850663594,NULL,3,7,NULL,NULL,NULL);
INSERT INTO "states" VALUES(4,5,2,3,0,'datanotes/main/public/film/Nosferatu.md',327680,393216,9142660446082430028,NULL,4,5,NULL,NULL,NULL);
INSERT INTO "states" VALUES(5,5,4,3,0,'datanotes/main/public/film/Nosferatu.md',524288,393216,4669508517951028854,NULL,5,6,NULL,NULL,NULL);
INSERT INTO "states" VALUES(6,2,1,0,0,'Diary.md',0,655360,6926159114691645754,NULL,6,NULL,NULL,NULL,NULL);
INSERT INTO "states" VALUES(7,5,5,3,0,'datanotes/main/public/film/Nosferatu-1922.md',589824,393216,-6236954432382393193,NULL,6,NULL,NULL,NULL,NULL);
INSERT INTO "states" VALUES(8,7,3,0,0,'datanotes/main/public/film/_archive/Metropolis.md',196609,262145,6150691277850663594,NULL,7,8,NULL,NULL,NULL);
INSERT INTO "states" VALUES(9,7,8,3,0,'datanotes/main/public/film/Metropolis.md',196609,262145,6150691277850663594,NULL,8,9,NULL,NULL,NULL);
INSERT INTO "states" VALUES(10,7,9,3,0,'datanotes/main/public/film/Metropolis.md',196609,720896,-6022898223074494468,NULL,9,NULL,NULL,NULL,NULL);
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
INSERT INTO "store" VALUES('01650568d1014a005bfd04dafbafcd8a',1,1798889660000,0,0,1,NULL,NULL,NULL);
CREATE TABLE table_names (
  table_id INTEGER NOT NULL,
  name     TEXT NOT NULL,
  since    INTEGER NOT NULL,
  until    INTEGER
) STRICT;
INSERT INTO "table_names" VALUES(3,'main.public.film',2,NULL);
CREATE TABLE undos (
  undone    INTEGER NOT NULL,
  commit_id INTEGER NOT NULL,
  PRIMARY KEY (undone, commit_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "undos" VALUES(7,8);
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
INSERT INTO "versions" VALUES(3,1,3,'WRITE',2,3,2,0,0,0,NULL,NULL);
INSERT INTO "versions" VALUES(3,2,4,'UPDATE',4,4,0,1,0,0,NULL,NULL);
INSERT INTO "versions" VALUES(3,3,5,'RENAME COLUMN',5,5,0,1,0,1,NULL,NULL);
INSERT INTO "versions" VALUES(3,4,6,'UPDATE',7,7,0,1,0,0,NULL,NULL);
INSERT INTO "versions" VALUES(3,5,7,'DELETE',0,0,0,0,1,0,NULL,NULL);
INSERT INTO "versions" VALUES(3,6,8,'UNDO',9,9,1,0,0,0,NULL,NULL);
INSERT INTO "versions" VALUES(3,7,9,'EXTERNAL_EDIT',10,10,0,1,0,0,0,NULL);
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
CREATE INDEX commits_by_migration ON commits (migration_id) WHERE migration_id IS NOT NULL;
CREATE INDEX undos_by_commit ON undos (commit_id);
CREATE INDEX states_ended ON states (until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_table ON states (table_id, until, since) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_note ON states (note, until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_path ON states (path, until) WHERE until IS NOT NULL;
CREATE INDEX versions_by_commit ON versions (table_id, commit_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('packs',11);
INSERT INTO "sqlite_sequence" VALUES('events',12);
COMMIT;
