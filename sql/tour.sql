-- vault: tour
-- A tour of Datanotes on a small vault of plain notes. ./dev demo runs it in the sqlite3 shell.

-- 1. Any folder of Markdown can be searched, in any case and with or without accents.
SELECT path, line, snippet FROM search_notes('"spaced repetition" -anki');
--> Ideas/Spaced repetition.md|1|Spaced repetition: review a thing just before you would forget it.
SELECT path FROM search_notes('cafe');
--> Ideas/Compost.md

-- 2. Its tasks, tags, headings, fields and links are tables.
SELECT heading, text FROM list_tasks WHERE NOT done AND path = 'Projects/Garden.md';
--> Autumn|Plant garlic 📅 2026-10-20 ⏫
--> Autumn|Mend the fence
--> Errands|Buy bulbs 📅 2026-10-10
SELECT path, source FROM list_tags WHERE tag = 'sf';
--> Books/Dune.md|properties
--> Books/Kindred.md|body

-- 3. Tick a task, and see what changed: one byte of its note.
UPDATE list_tasks SET done = 1 WHERE text = 'Mend the fence';
.shell grep fence Projects/Garden.md
--> - [x] Mend the fence
SELECT diff FROM note_history LIMIT 1;

-- 4. A mistake can be undone.
SELECT undo() ->> 'ok' AS ok;
--> 1
.shell grep fence Projects/Garden.md
--> - [ ] Mend the fence

-- 5. The notes are the truth. Edit one with any program, and the next statement sees it.
.shell sed -i 's/desert/sandy/' Books/Dune.md
SELECT name, snippet FROM search_notes('sand*');
--> Dune|Water is money on a sandy planet.
SELECT change, operation FROM note_history('Books/Dune.md');
--> update|EXTERNAL_EDIT
--> create|EXTERNAL_EDIT

-- 6. Rename a note, and every link to it follows.
UPDATE list_notes SET path = 'Projects/Allotment.md' WHERE name = 'Garden';
.shell cat Home.md
--> Now: [[Allotment]] and [[Spanish]]. Later, the [[Reading list]].

-- 7. Nothing reaches the vault before COMMIT, so a transaction is also a dry run.
BEGIN;
UPDATE list_tags SET tag = 'scifi' WHERE tag = 'sf';
SELECT path FROM pending_changes ORDER BY path;
--> Books/Dune.md
--> Books/Kindred.md
ROLLBACK;

-- 8. A table has typed columns, and each of its rows is a note.
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT, minutes INT') ->> 'ok' AS ok;
--> 1
INSERT INTO film(title, minutes) VALUES ('Nosferatu', 94), ('Faust', 106);
UPDATE film SET rating = 4 WHERE title = 'Nosferatu';
.shell cat datanotes/main/public/film/Nosferatu.md

-- 9. Its rules are enforced. The INSERT below is meant to be refused.
SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}') ->> 'ok' AS ok;
--> 1
INSERT INTO film(title, minutes) VALUES ('Napoleon', 330);
--! violates CHECK short

-- 10. Each of its versions can be queried, and the feed tells other programs of each change.
SELECT title, rating FROM film WHERE version = 1;
--> Faust|
--> Nosferatu|
SELECT row ->> 'title' AS title, changes FROM list_changes WHERE kind = 'update';
--> Nosferatu|{"rating":{"after":4}}

-- For more, try: SELECT signature, summary FROM datanotes_help;
