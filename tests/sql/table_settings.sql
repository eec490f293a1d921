-- Asking for the settings writes nothing.
SELECT configure_database();
--> {"default_catalog":"main","default_schema":"public","default_partition":"","default_filename":"YYYY-MM-DD[T]HHmm","archive_folder":"_archive","timezone":"","history":true,"autolink":true,"tool_calls":false}
SELECT name FROM fsdir('.') WHERE name != '.';
--. no rows

-- A table's own history setting wins over the database's, and "default" follows it again.
SELECT create_table('film', 'title');
SELECT create_table('kept', 'title', '{"history": true}');
SELECT configure_database('{"history": false}') ->> 'history';
--> 0
INSERT INTO film VALUES ('Nosferatu');
INSERT INTO kept VALUES ('Faust');
SELECT sql_name, history, version FROM list_tables;
--> film|0|
--> kept|1|1
SELECT alter_table('film', '{"history": true}') ->> 'commits';
--> [{"table":"main.public.film","version":1,"operation":"ALTER TABLE"}]
SELECT title FROM film(1);
--> Nosferatu
SELECT alter_table('kept', '{"history": "default"}') ->> 'commits' IS NULL;
--> 1
SELECT configure_database('{"history": true}') ->> 'history';
--> 1
SELECT alter_table('film', '{"history": false}');
SELECT sql_name, history FROM list_tables;
--> film|0
--> kept|1
SELECT configure_database('{"history": "default"}') ->> 'history';
--> 0

-- New tables take the database's place and archive.
SELECT configure_database('{"default_catalog": "diary", "default_schema": "log", "archive_folder": "Old"}');
SELECT create_table('day', 'name');
SELECT definition FROM describe_table('day') WHERE name = 'archive';
--> datanotes/diary/log/day/Old
SELECT definition FROM describe_table('film') WHERE name = 'archive';
--> datanotes/main/public/film/_archive

SELECT configure_database('{"timezone": "Europe/Rome", "dry_run": true}') ->> 'timezone';
--> Europe/Rome
SELECT configure_database() ->> 'timezone';
-->
SELECT configure_database('{"timezone": "Mars/Olympus"}');
--! 'Mars/Olympus' is no time zone
SELECT configure_database('{"archive_folder": "a/b"}');
--! the name of one folder
SELECT configure_database('{"default_schema": "Log"}');
--! cannot name a schema
SELECT configure_database('{"autolink": "no"}');
--! must be true or false
SELECT configure_database('{"id": "mine"}');
--! unknown option 'id'; the options are history
