-- A datetime without an offset is in the database's zone, whether it is typed, written or asked for.
SELECT create_table('show', 'name TEXT, at DATETIME');
SELECT writefile('typed.md', '---
table: show
name: typed
at: 2026-07-01 20:00
---
');
SELECT name FROM show WHERE at = '2026-07-01T20:00Z';
--> typed
SELECT configure_database('{"timezone": "Europe/Rome"}');
INSERT INTO show VALUES ('written', '2026-07-01 20:00'), ('later', '2026-07-01T19:00Z');
SELECT name, at FROM show WHERE at = '2026-07-01 20:00';
--> written|2026-07-01T20:00:00+02:00
--> typed|2026-07-01T20:00:00
SELECT name FROM show ORDER BY at DESC LIMIT 1;
--> later
SELECT add_constraint('show', 'early', '{"at": {"lte": "2026-07-01T18:30Z"}}');
--! 'datanotes/main/public/show/later.md': violates CHECK early
DELETE FROM show WHERE name = 'later';
SELECT add_constraint('show', 'early', '{"at": {"lte": "2026-07-01T18:30Z"}}');
