-- A tour of Datanotes on an empty vault. ./dev demo runs it in the sqlite3 shell.

-- 1. A table is a folder of Markdown notes.
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, status TEXT, rating INT, minutes INT')
  ->> 'ok' AS ok;
--> 1
INSERT INTO film(title, status, minutes)
VALUES ('Nosferatu', 'to watch', 94), ('Metropolis', 'to watch', 153), ('Faust', 'to watch', 106);
UPDATE film SET status = 'watched', rating = 4 WHERE title = 'Nosferatu';
SELECT title, status, rating, path FROM film;
--> Faust|to watch||datanotes/main/public/film/Faust.md
--> Metropolis|to watch||datanotes/main/public/film/Metropolis.md
--> Nosferatu|watched|4|datanotes/main/public/film/Nosferatu.md
.shell cat datanotes/main/public/film/Nosferatu.md

-- 2. The notes are the truth. Edit one with any program, and the next statement sees it.
.shell sed -i 's/to watch/watched/' datanotes/main/public/film/Faust.md
SELECT title FROM film WHERE status = 'watched';
--> Faust
--> Nosferatu

-- 3. Every change is a version, and every version can be queried.
SELECT version, operation FROM describe_history('film');
--> 3|EXTERNAL_EDIT
--> 2|UPDATE
--> 1|WRITE
--> 0|CREATE TABLE
SELECT title, status FROM film WHERE version = 1;
--> Faust|to watch
--> Metropolis|to watch
--> Nosferatu|to watch
SELECT _change_type, title, status FROM table_changes('film', 3);
--> update_preimage|Faust|to watch
--> update_postimage|Faust|watched

-- 4. Rules are enforced. The INSERT below is meant to be refused.
SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}') ->> 'ok' AS ok;
--> 1
INSERT INTO film(title, minutes) VALUES ('Napoleon', 330);
--! violates CHECK short

-- 5. Renaming a row renames its note, and every link to it follows.
.shell echo 'Tonight: [[Faust]], then [[Metropolis]].' > Diary.md
UPDATE film SET title = 'Faust (1926)' WHERE title = 'Faust';
.shell cat Diary.md
--> Tonight: [[Faust (1926)]], then [[Metropolis]].

-- 6. Nothing reaches the vault before COMMIT, so a transaction is also a dry run.
BEGIN;
UPDATE film SET rating = 5 WHERE rating IS NULL;
SELECT path FROM pending_changes ORDER BY path;
--> datanotes/main/public/film/Faust (1926).md
--> datanotes/main/public/film/Metropolis.md
ROLLBACK;

-- 7. A mistake can be undone.
UPDATE film SET rating = 1;
SELECT undo_migration(datanotes_last_commit() ->> 'migration_id') ->> 'ok' AS ok;
--> 1
SELECT title, rating FROM film;
--> Faust (1926)|
--> Metropolis|
--> Nosferatu|4

-- 8. The change feed tells other programs what happened, hand edits included.
SELECT kind, row ->> 'title' AS title, changes FROM list_changes WHERE source = 'external';
--> update|Faust|{"status":{"before":"to watch","after":"watched"}}

-- For more, try: SELECT signature, summary FROM datanotes_help;
