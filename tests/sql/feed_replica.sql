-- What events tell a replica: ids, versions, bodies, changes of tables, and notes that are no rows.

SELECT create_table('film', 'title TEXT NOT NULL, rating INT, tags LIST') ->> 'ok';
SELECT create_table('book', 'title TEXT') ->> 'ok';
INSERT INTO film(id, title, body) VALUES ('f1', 'Faust', 'A pact.');
UPDATE film SET body = 'A wager.';

SELECT kind, id, version, body IS NULL, event -> 'body' IS NULL FROM list_changes(2);
--> insert|f1|1|1|1
--> update|f1|2|1|1
SELECT body, event ->> 'body', event ->> 'id', event ->> 'version' FROM list_changes(2, '{"bodies": true}');
--> A pact.|A pact.|f1|1
--> A wager.|A wager.|f1|2
SELECT seq FROM list_changes(0, '{"bodies": "yes"}');
--! the option 'bodies' must be true or false

-- A metastore event names the tables that changed, and passes a filter on them.
SELECT table_name IS NULL, tables FROM list_changes(0, '{"tables": "book"}');
--> 1|[{"table":"main.public.book","change":"made","version":0,"columns":[{"name":"id","type":"string","change":"added"},{"name":"title","type":"string","change":"added"}]}]
BEGIN;
SELECT rename_column('film', 'rating', 'stars') ->> 'ok';
SELECT alter_column('film', 'stars', '{"type": "number"}') ->> 'ok';
SELECT drop_column('film', 'tags') ->> 'ok';
SELECT add_column('film', 'days DATE LIST') ->> 'ok';
SELECT alter_column('film', 'title', '{"unique": true}') ->> 'ok';
SELECT drop_table('book') ->> 'ok';
COMMIT;
SELECT t.value ->> 'table', t.value ->> 'change', c.value
FROM list_changes(4, '{"tables": "film"}'), json_each(tables) t, json_each(t.value, '$.columns') c;
--> main.public.film|altered|{"name":"tags","type":"list","items":"string","change":"dropped"}
--> main.public.film|altered|{"name":"title","type":"string","change":"altered"}
--> main.public.film|altered|{"name":"stars","type":"number","change":"renamed","old_name":"rating"}
--> main.public.film|altered|{"name":"days","type":"list","items":"date","change":"added"}
SELECT tables FROM list_changes(4, '{"tables": "book"}');
--> [{"table":"main.public.book","change":"dropped","version":1,"columns":[]}]

-- Rows that go as their table is renamed go under its new name, which has been told by then.
BEGIN;
DELETE FROM film;
SELECT alter_table('film', '{"name": "movie"}') ->> 'ok';
COMMIT;
SELECT kind, table_name, tables ->> '$[0].old_table', tables ->> '$[0].change' FROM list_changes(5);
--> metastore||main.public.film|renamed
--> delete|main.public.movie||

-- With history off there is no version.
SELECT configure_database('{"history": false}') ->> 'ok';
INSERT INTO movie(title) VALUES ('M');
SELECT kind, tables, version IS NULL FROM list_changes(7);
--> metastore|[{"table":"main.public.movie","change":"altered","columns":[]}]|1
--> insert||1

-- Notes that are no rows are listed on request. An archived row is not one of them.
SELECT writefile('Ideas.md', '---' || char(10) || 'mood: calm' || char(10) || '---' || char(10) || 'One.') > 0;
UPDATE list_notes SET body = 'Two.' WHERE path = 'Ideas.md';
UPDATE list_notes SET path = 'Plans.md' WHERE path = 'Ideas.md';
DELETE FROM movie;
SELECT kind, table_name FROM list_changes(9);
--> delete|main.public.movie
SELECT kind, table_name, path, old_path, source, row ->> 'mood', body
FROM list_changes(9, '{"notes": true, "bodies": true, "tables": "book"}');
--> insert||Ideas.md||external|calm|One.
--> update||Ideas.md||engine|calm|Two.
--> move||Plans.md|Ideas.md|engine|calm|Two.
SELECT old_id = lag(id) OVER (ORDER BY seq) FROM list_changes(9, '{"notes": true}')
WHERE table_name IS NULL ORDER BY seq DESC LIMIT 1;
--> 1
