PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA application_id = 1145982804;
PRAGMA user_version = 1;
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
  id            INTEGER PRIMARY KEY,
  at            INTEGER NOT NULL,  -- Strictly increases.
  op            TEXT,              -- NULL for hand edits.
  migration_id  TEXT,
  undoable      INTEGER NOT NULL,
  details       TEXT,              -- JSON: summary, statement, actor, user_name.
  last_state    INTEGER NOT NULL,  -- The highest ids given out so far.
  last_identity INTEGER NOT NULL
) STRICT;
INSERT INTO "commits" VALUES(1,1798862375853,NULL,NULL,0,NULL,1,2);
INSERT INTO "commits" VALUES(2,1798862375873,'create_table','20270102T035935-create_table-create-table-main-public-film',0,'{"summary":"create table main.public.film","statement":"SELECT create_table(''film'', ''title TEXT NOT NULL UNIQUE, rating INT'');","actor":{"harness":"sqlite"},"user_name":"user"}',1,3);
INSERT INTO "commits" VALUES(3,1798862375941,'insert_row','20270102T035935-insert_row-insert-into-film',1,'{"summary":"insert into film","statement":"INSERT INTO film(title, body)\n  VALUES (''Nosferatu'', ''A count buys a house.''), (''Metropolis'', ''A city.'');","actor":{"harness":"sqlite"},"user_name":"user"}',3,7);
INSERT INTO "commits" VALUES(4,1798862375961,'update_row','20270102T035935-update_row-update-film',1,'{"summary":"update film","statement":"UPDATE film SET rating = 4, body = body || '' He brings rats.'' WHERE title = ''Nosferatu'';","actor":{"harness":"sqlite"},"user_name":"user"}',4,7);
INSERT INTO "commits" VALUES(5,1798862375975,'rename_column','20270102T035935-rename_column-rename-column-main-public-film',1,'{"summary":"rename column main.public.film.rating to stars","statement":"SELECT rename_column(''film'', ''rating'', ''stars'');","actor":{"harness":"sqlite"},"user_name":"user"}',5,7);
INSERT INTO "commits" VALUES(6,1798862376003,'update_row','20270102T035936-update_row-update-film',1,'{"summary":"update film","statement":"UPDATE film SET title = ''Nosferatu-1922'' WHERE title = ''Nosferatu'';","actor":{"harness":"sqlite"},"user_name":"user"}',7,7);
INSERT INTO "commits" VALUES(7,1798862376020,'delete_rows','20270102T035936-delete_rows-archive-1-rows-of-film',1,'{"summary":"archive 1 rows of film","statement":"DELETE FROM film WHERE title = ''Metropolis'';","actor":{"harness":"sqlite"},"user_name":"user"}',8,7);
INSERT INTO "commits" VALUES(8,1798862376029,'undo_migration','20270102T035936-undo_migration-undo-20270102t035936-delete_ro',1,'{"summary":"undo 20270102T035936-delete_rows-archive-1-rows-of-film","statement":"SELECT undo_migration((SELECT migration_id FROM list_migrations LIMIT 1));","actor":{"harness":"sqlite"},"user_name":"user"}',9,7);
INSERT INTO "commits" VALUES(9,1798862376060,NULL,NULL,0,NULL,10,7);
CREATE TABLE events (
  seq        INTEGER PRIMARY KEY AUTOINCREMENT,
  commit_id  INTEGER NOT NULL,
  kind       INTEGER NOT NULL,
  table_id   INTEGER NOT NULL,
  before     INTEGER,  -- States.
  after      INTEGER,
  violations TEXT      -- JSON, for hand edits only.
) STRICT;
INSERT INTO "events" VALUES(1,2,4,0,NULL,NULL,NULL);
INSERT INTO "events" VALUES(2,3,0,3,NULL,2,NULL);
INSERT INTO "events" VALUES(3,3,0,3,NULL,3,NULL);
INSERT INTO "events" VALUES(4,4,1,3,2,4,NULL);
INSERT INTO "events" VALUES(5,5,4,0,NULL,NULL,NULL);
INSERT INTO "events" VALUES(6,5,1,3,4,5,NULL);
INSERT INTO "events" VALUES(7,6,3,3,5,7,NULL);
INSERT INTO "events" VALUES(8,6,1,3,5,7,NULL);
INSERT INTO "events" VALUES(9,7,2,3,3,NULL,NULL);
INSERT INTO "events" VALUES(10,8,0,3,NULL,9,NULL);
INSERT INTO "events" VALUES(11,9,1,3,9,10,'{"violations":[]}');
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
INSERT INTO "packs" VALUES(2,NULL,0,1,X'28B52FFD640002F50A00E694412E90A54907FFFFFFFFFFFF39C20D1AD952D6DABD2194449ADC5BBAA37E2120E222236BDBD8BC418856B259AF0F9F6D360037003300ADA168021271F86AAB0C4CD19DBEB09362F4D817D6C8C9FEC22929C4F80B3F2FCA4EF61580B59FCB4E07802B7CCDD94AE0060442418252B491FF578B6DE444C9FF5F2DB729FD6A298DB0BF2AF0352FF4ABF56CC43DA610894502C19862002315CC61C1709886716898C6711A4CDA62FCAAF4B6D3B61A27EBE2DF146E9C28548F5BD8FCA5924AFF6DCF18F8D2692106B38040A3DE3E50F852299DB27BDB92F7070AEAA3EDB613B23E2E2176A893BA37975FB4A574DEF79D4294B7F279DF8F1B9AC9F18040CE079407AF5081AF858CB5B10B2100790CA06DE9E0F18251AC097E1AC8A84104BD60C0EB83448794AC0B7A05F31E920454CD2043C472066B00B8CAD31B86436B888C806631D4012D1952542F532DC0291FC06B6683C84B0C1AC2606047F2132F81A514236556');
INSERT INTO "packs" VALUES(3,NULL,0,2,X'28B52FFD24BDBD030032081B1A70D73944FA3137DD52E23683C0001244A151B107C158F5F8BC1DF93FA1071BA77962070CC5CA2964ED2E3B4B74796F41C8FF19C5F6B4831AC1A0348C2F26274AD76ACA0E869C3943CF7D245FC5EA5901AC9A510C0ABF64E073C43EB8440E51788D1994864B8BF93FA53408020081E0EF300A6607E376F6');
INSERT INTO "packs" VALUES(4,NULL,0,2,X'28B52FFD2424210100150000004120636F756E742062757973206120686F7573652E070000004120636974792E90A49007');
INSERT INTO "packs" VALUES(5,196608,1,1,X'28B52FFD2468CD00009064000000726174696E673A20340A2D2D2D0A0100134E8108D2373ED9');
INSERT INTO "packs" VALUES(6,262144,1,1,X'28B52FFD2429D50000A025000000204865206272696E677320726174732E0100FC4D22409D32CC');
INSERT INTO "packs" VALUES(7,131072,1,1,X'28B52FFD64FF01B5000048FB02000073746172730310090265C073D6D4065644B4DE58D2');
INSERT INTO "packs" VALUES(8,327680,2,1,X'28B52FFD2467C50000886300000073746172733A20340A2D2D2D0A0100B34E8108F4F2126A');
INSERT INTO "packs" VALUES(9,524288,3,1,X'28B52FFD246C9D000048680000002D3139323202006FC85AD4291001664202C1');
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
  body     INTEGER,           -- NULL once only an event needs this state.
  digest   INTEGER NOT NULL,  -- XXH3 of the whole text.
  fault    TEXT,              -- JSON: why it is not read as a note.
  since    INTEGER NOT NULL,
  until    INTEGER            -- NULL while it is the present.
) STRICT;
INSERT INTO "states" VALUES(1,2,NULL,0,0,'Diary.md',0,65536,480810664554535428,NULL,1,6);
INSERT INTO "states" VALUES(2,5,NULL,3,0,'datanotes/main/public/film/Nosferatu.md',196608,262144,-3758492007558051084,NULL,3,4);
INSERT INTO "states" VALUES(3,7,NULL,3,0,'datanotes/main/public/film/Metropolis.md',196609,262145,-8269992028201726816,NULL,3,7);
INSERT INTO "states" VALUES(4,5,2,3,0,'datanotes/main/public/film/Nosferatu.md',327680,393216,-5209713530493618418,NULL,4,5);
INSERT INTO "states" VALUES(5,5,4,3,0,'datanotes/main/public/film/Nosferatu.md',524288,393216,1759334560467524307,NULL,5,6);
INSERT INTO "states" VALUES(6,2,1,0,0,'Diary.md',0,655360,6926159114691645754,NULL,6,NULL);
INSERT INTO "states" VALUES(7,5,5,3,0,'datanotes/main/public/film/Nosferatu-1922.md',589824,393216,620421432671613771,NULL,6,NULL);
INSERT INTO "states" VALUES(8,7,3,0,0,'datanotes/main/public/film/_archive/Metropolis.md',196609,262145,-8269992028201726816,NULL,7,8);
INSERT INTO "states" VALUES(9,7,8,3,0,'datanotes/main/public/film/Metropolis.md',196609,262145,-8269992028201726816,NULL,8,9);
INSERT INTO "states" VALUES(10,7,9,3,0,'datanotes/main/public/film/Metropolis.md',196609,720896,7281824195386602139,NULL,9,NULL);
CREATE TABLE store (
  name            TEXT NOT NULL,               -- Random; ties a cache file to this store.
  collections     INTEGER NOT NULL DEFAULT 0,  -- How often the collector has run,
  collected_at    INTEGER NOT NULL,            -- when it last did,
  collected_state INTEGER NOT NULL DEFAULT 0,  -- and the newest state at that time.
  forgotten       INTEGER NOT NULL DEFAULT 0   -- The last commit that ended something collected.
) STRICT;
INSERT INTO "store" VALUES('2468a374cbdfea55674bfc5a56c77b04',1,1798862376036,9,0);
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
  cursor        INTEGER NOT NULL,  -- The last event that is delivered or passed over.
  failures      INTEGER NOT NULL DEFAULT 0,
  retry_at      INTEGER,
  last_delivery INTEGER,
  last_error    TEXT
) STRICT;
CREATE INDEX commits_by_migration ON commits (migration_id) WHERE migration_id IS NOT NULL;
CREATE INDEX undos_by_commit ON undos (commit_id);
CREATE INDEX states_ended ON states (until) WHERE until IS NOT NULL;
CREATE INDEX states_ended_by_table ON states (table_id, until, since) WHERE until IS NOT NULL;
CREATE INDEX versions_by_commit ON versions (table_id, commit_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('packs',11);
INSERT INTO "sqlite_sequence" VALUES('events',11);
COMMIT;
