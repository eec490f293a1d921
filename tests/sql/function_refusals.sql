-- A table without history has rows, so its row_history is an error and not an empty answer.
SELECT create_table('film', 'title TEXT, minutes INT', '{"history": false}');
INSERT INTO film VALUES ('Faust', 106);
SELECT * FROM row_history('film');
--! has no history yet. To keep one, call alter_table
SELECT drop_table('film');
SELECT restore_table('film', 0);
--! give it to undo_migration

-- A function never runs without the arguments that it was given.
SELECT create_table('book', 'title TEXT');
SELECT create_table('play', 'title TEXT');
CREATE TABLE wanted AS SELECT 0 AS version;
WITH h AS MATERIALIZED (SELECT * FROM describe_history('book'))
SELECT h.table_name FROM wanted RIGHT JOIN h USING (version);
--> main.public.book
SELECT h.table_name FROM wanted LEFT JOIN describe_history('book') h USING (version);
--> main.public.book
SELECT version FROM describe_history('book') WHERE version = 0 OR table_name = 'main.public.play';
--> 0
