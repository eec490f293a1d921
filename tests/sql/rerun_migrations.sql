-- With if_not_exists and if_exists, what is done already is skipped, and makes no version.
SELECT create_table('film', 'id INTEGER PRIMARY KEY, title TEXT', '{"if_not_exists": true}') ->> 'skipped';
-->
INSERT INTO film(title) VALUES ('Faust'), ('Tabu');
SELECT create_table('film', 'other INT', '{"if_not_exists": true}');
--> {"ok":true,"op":"create_table","skipped":true}
SELECT add_column('film', 'year INT CHECK (year > 1887)', '{"if_not_exists": true}');
SELECT add_column('film', 'year INT CHECK (year > 1887)', '{"if_not_exists": true}') ->> 'skipped';
--> 1
SELECT add_column('film', 'year INT CHECK (year > 1887), seen BOOL', '{"if_not_exists": true}');
SELECT add_constraint('film', 'year_check', 'year > 0', '{"if_not_exists": true}') ->> 'skipped';
--> 1
SELECT drop_constraint('film', 'absent', '{"if_exists": true}') ->> 'skipped', drop_column('film', 'absent', '{"if_exists": true}') ->> 'skipped', drop_table('absent', '{"if_exists": true}') ->> 'skipped';
--> 1|1|1
SELECT drop_column('absent', 'year', '{"if_exists": true}');
--! unknown table 'absent'
SELECT group_concat(name), (SELECT version FROM list_tables) FROM describe_table('film') WHERE kind != 'option';
--> uuid,id,title,year,seen,year_check,primary|3
SELECT create_table('film', 'a', '{"if_not_exists": true, "replace": true}');
--! contradict each other

-- A column or a rule is replaced by its new definition.
SELECT add_column('film', 'title TEXT NOT NULL UNIQUE', '{"replace": true}');
SELECT add_constraint('film', 'year_check', '{"year": {"gt": 1900}}', '{"replace": true}');
SELECT definition FROM describe_table('film') WHERE name IN ('title', 'year_check');
--> {"name":"title","type":"string","required":true,"unique":true}
--> {"year":{"gt":1900}}
SELECT drop_column('film', 'seen', '{"if_exists": true}') ->> 'commits' ->> '$[0].version';
--> 6

-- A replaced table starts empty, in one version. Its history and its numbers go on.
SELECT r ->> 'op', r ->> 'commits' FROM (SELECT create_table('film', 'id INTEGER PRIMARY KEY, title TEXT, stars INT',
  '{"replace": true, "folder": "Films"}') AS r LIMIT 1);
--> create_table|[{"table":"main.public.film","version":7,"operation":"CREATE OR REPLACE TABLE"}]
INSERT INTO film(title, stars) VALUES ('Sunrise', 5);
SELECT *, path FROM film;
--> 3|Sunrise|5|Films/Sunrise.md
SELECT title FROM film(1);
--> Faust
--> Tabu
SELECT create_table('film', 'id INTEGER PRIMARY KEY, title TEXT, stars INT', '{"replace": true, "folder": "Films"}');
SELECT * FROM film;
--. no rows
SELECT undo_migration((SELECT migration_id FROM list_migrations LIMIT 1));
SELECT title FROM film;
--> Sunrise
SELECT restore_table('film', 6);
SELECT * FROM film;
--> 1|Faust|
--> 2|Tabu|
SELECT * FROM check_table;
--. no rows

-- Tables that refer to each other are replaced in one transaction.
SELECT create_table('review', 'film INT REFERENCES film(id)');
INSERT INTO review VALUES (1);
SELECT create_table('film', 'id INT', '{"replace": true}');
--! column 'film' refers to 'id', which must be a unique column
SELECT create_table('film', 'id INTEGER PRIMARY KEY', '{"replace": true}');
--! film has 1, which is the id of no row of film
--! between BEGIN and COMMIT
BEGIN;
SELECT create_table('film', 'id INTEGER PRIMARY KEY', '{"replace": true}');
SELECT create_table('review', 'film INT REFERENCES film(id)', '{"replace": true}');
COMMIT;
SELECT sum(row_count), sum(problems) FROM list_tables;
--> 0|0

-- A clone is replaced likewise, and an adopted table keeps its notes.
INSERT INTO film DEFAULT VALUES;
SELECT clone_table('film', 'copy', '{"replace": true}') ->> 'ok';
--> 1
INSERT INTO film DEFAULT VALUES;
SELECT clone_table('film', 'copy', '{"if_not_exists": true}') ->> 'skipped';
--> 1
SELECT clone_table('film', 'copy', '{"replace": true}') ->> 'commits';
--> [{"table":"main.public.copy","version":1,"operation":"CLONE"}]
SELECT group_concat(id) FROM copy;
--> 4,5
SELECT clone_table('film', 'film', '{"replace": true}');
--! cannot be replaced by its own clone
SELECT writefile('Books/Emma.md', '---' || char(10) || 'year: 1815' || char(10) || '---');
SELECT adopt_rows('Books', 'book', '{"if_not_exists": true}');
UPDATE list_notes SET properties = '{"year": 1815, "pages": 474}' WHERE name = 'Emma';
SELECT adopt_rows('Books', 'book', '{"if_not_exists": true}') ->> 'skipped';
--> 1
SELECT adopt_rows('Books', 'book', '{"replace": true}') ->> 'rows';
--> 1
SELECT path, pages, version FROM book;
--> Books/Emma.md|474|2
SELECT create_table('book', 'title TEXT', '{"replace": true}');
SELECT path, table_name FROM list_notes WHERE name = 'Emma';
--> Books/Emma.md|

-- A webhook is known by its URL and filters. None is committed here, so nothing is sent.
BEGIN;
SELECT create_webhook('http://127.0.0.1:1/', '{"since": 2, "if_not_exists": true}') ->> 'cursor';
--> 2
SELECT json_extract(create_webhook('http://127.0.0.1:1/', '{"if_not_exists": true}'), '$.skipped', '$.secret');
--> [true,null]
SELECT length(create_webhook('http://127.0.0.1:1/', '{"replace": true}') ->> 'secret');
--> 48
SELECT cursor FROM list_webhooks;
--> 2
SELECT delete_webhook('wh_000000000000', '{"if_exists": true}') ->> 'deleted';
--> 0
ROLLBACK;
