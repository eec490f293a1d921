-- The feed needs no history.
SELECT create_table('film', 'title TEXT NOT NULL, code TEXT, seen BOOLEAN, rating INT', '{"history": false}');
SELECT add_constraint('film', 'fair', '{"rating": {"lte": 5}}');
INSERT INTO film(title, code, seen) VALUES ('Nosferatu', '0052', 1);
SELECT seq, json_remove(row, '$.id'), row_id = (SELECT id FROM film) FROM list_changes(2);
--> 3|{"title":"Nosferatu","code":"0052","seen":true}|1

-- A removed key has no `after`, a body has no changes, and no change has no event.
UPDATE film SET code = NULL;
UPDATE film SET body = 'A vampire.';
UPDATE film SET seen = 1;
SELECT seq, kind, changes FROM list_changes(3);
--> 4|update|{"code":{"before":"0052"}}
--> 5|update|{}

-- A rename is a move, then an update.
UPDATE film SET title = 'Faust';
SELECT kind, old_path, path, changes FROM list_changes(5);
--> move|datanotes/main/public/film/Nosferatu.md|datanotes/main/public/film/Faust.md|
--> update||datanotes/main/public/film/Faust.md|{"title":{"before":"Nosferatu","after":"Faust"}}

-- Only a commit has events. Those of a mixed one each have their own op.
BEGIN;
INSERT INTO film(title) VALUES ('Lost');
SELECT count(*), datanotes_feed_head() FROM list_changes(7);
--> 0|7
SELECT count(*) FROM list_changes(6, '{"wait_ms": 60000}');
--> 1
SELECT * FROM list_changes(7, '{"wait_ms": 60000}');
--! cannot wait inside a transaction
SELECT datanotes_watch();
--! cannot wait inside a transaction
ROLLBACK;
BEGIN;
INSERT INTO film(title) VALUES ('Sunrise');
DELETE FROM film WHERE title = 'Faust';
COMMIT;
SELECT kind, op, path, changes -> 'title' FROM list_changes(7) ORDER BY kind;
--> delete|delete_rows|datanotes/main/public/film/Faust.md|{"before":"Faust"}
--> insert|insert_row|datanotes/main/public/film/Sunrise.md|{"after":"Sunrise"}
SELECT count(DISTINCT migration_id) FROM list_changes(7);
--> 1

-- A hand edit is typed through the columns, and names the rules that it breaks.
SELECT writefile('datanotes/main/public/film/Tabu.md', replace('---|Title: 1931|seen: yes|rating: 9|also: [[Faust]]|---|', '|', char(10)));
SELECT kind, source, op, actor, migration_id, row_id, row, violations ->> '$[0].violations[0].code' FROM list_changes(9);
--> insert|external||||8579b2a6-97dc-8cf6-9eeb-1d4728201ee9|{"title":"1931","seen":true,"rating":9,"also":"[[Faust]]"}|check
SELECT writefile('datanotes/main/public/film/Tabu.md', replace('---|Title: 1931|seen: true|rating: good|---|', '|', char(10)));
SELECT changes, violations ->> '$[0].violations[0].code' FROM list_changes(10);
--> {"rating":{"before":9,"after":"good"},"also":{"before":"[[Faust]]"}}|type

-- An unreadable note is compared with its last good state once it reads again.
SELECT writefile('datanotes/main/public/film/Tabu.md', x'2d2d2d0a7469746c653a20ff0a2d2d2d0a');
SELECT kind, table_name, row, changes, violations ->> '$[0].violations[0].code' FROM list_changes(11);
--> unreadable|main.public.film|||unreadable
SELECT writefile('datanotes/main/public/film/Tabu.md', replace('---|Title: 1931|seen: true|rating: 3|---|', '|', char(10)));
SELECT kind, changes, violations FROM list_changes(12);
--> update|{"rating":{"before":"good","after":3}}|[]

-- Tool calls are listed only when asked for.
SELECT configure_database('{"tool_calls": true}');
CREATE TEMP TABLE mark AS SELECT datanotes_feed_head() AS seq;
UPDATE film SET rating = 5 WHERE title = 'Sunrise';
SELECT kind FROM list_changes((SELECT seq FROM mark));
--> update
SELECT table_name IS NULL, path, event ->> '$.call.tool', event ->> '$.call.args.statement'
FROM list_changes((SELECT seq FROM mark), '{"kinds": ["tool_call"]}');
--> 1||update_row|UPDATE film SET rating = 5 WHERE title = 'Sunrise';

-- A wait that nothing ends gives no rows.
SELECT * FROM list_changes(datanotes_feed_head(), '{"wait_ms": 20}');
--. no rows
SELECT datanotes_watch(0.01) = datanotes_feed_head();
--> 1
SELECT datanotes_watch(-1);
--! seconds must be a number
