-- A film table's life: versions, time travel, clones, changes, a restore, a hand edit, settings.
SELECT json_extract(create_table('film', '[
  {"name": "title", "type": "string", "required": true, "unique": true},
  {"name": "status", "type": "enum", "values": ["to watch", "watched"], "default": "to watch", "ordered": true},
  {"name": "rating", "type": "integer", "min": 1, "max": 5},
  {"name": "watched_on", "type": "date"}]'), '$.commits');
--> [{"table":"main.public.film","version":0,"operation":"CREATE TABLE"}]
SELECT json_remove(alter_table('film', '{"history": true}'), '$.migration_id');
--> {"ok":true,"op":"alter_table","planned_texts":["datanotes/metastore.yaml"],"commits":[{"table":"main.public.film","version":1,"operation":"ALTER TABLE"}]}
INSERT INTO film(title) VALUES ('Nosferatu');
INSERT INTO film(title) VALUES ('Metropolis');
UPDATE film SET status = 'watched', rating = 4, watched_on = '2026-10-03' WHERE title = 'Nosferatu';
UPDATE film SET status = 'watched' WHERE title = 'Metropolis';
DELETE FROM film WHERE title = 'Metropolis';

SELECT version, operation, operation_parameters ->> 'summary', operation_metrics ->> 'num_added_files',
       operation_metrics ->> 'num_removed_files', operation_metrics -> 'metadata_changed', engine_info
FROM describe_history('film');
--> 6|DELETE|archive 1 rows of film|0|1|false|datanotes
--> 5|UPDATE|update film|1|1|false|datanotes
--> 4|UPDATE|update film|1|1|false|datanotes
--> 3|WRITE|insert into film|1|0|false|datanotes
--> 2|WRITE|insert into film|1|0|false|datanotes
--> 1|ALTER TABLE|alter table main.public.film|0|0|true|datanotes
--> 0|CREATE TABLE|create table main.public.film|0|0|true|datanotes
SELECT table_name, substr(migration_id, 16), actor ->> 'harness', length(user_name) > 0,
       operation_parameters ->> 'statement'
FROM describe_history('film') WHERE version = 6;
--> main.public.film|-delete_rows-archive-1-rows-of-film|sqlite|1|DELETE FROM film WHERE title = 'Metropolis';

SELECT path, title, status, rating FROM film WHERE version = 5;
--> datanotes/main/public/film/Metropolis.md|Metropolis|watched|
--> datanotes/main/public/film/Nosferatu.md|Nosferatu|watched|4

-- A clone has the definition and the rows of that version, as notes of its own.
SELECT json_remove(clone_table('film', 'film_before', 5), '$.migration_id');
--> {"ok":true,"op":"clone_table","files_created":2,"planned_creates":["datanotes/main/public/film_before/Metropolis.md","datanotes/main/public/film_before/Nosferatu.md"],"planned_texts":["datanotes/metastore.yaml"],"commits":[{"table":"main.public.film_before","version":0,"operation":"CLONE"}]}
SELECT path, title, status, rating FROM film_before;
--> datanotes/main/public/film_before/Metropolis.md|Metropolis|watched|
--> datanotes/main/public/film_before/Nosferatu.md|Nosferatu|watched|4
SELECT * FROM film_before WHERE id IN (SELECT id FROM film WHERE version = 5);
--. no rows
SELECT clone_table('film', 'film_at', (SELECT timestamp FROM describe_history('film') WHERE version = 5),
                   '{"copy_rows": false}') ->> 'commits';
--> [{"table":"main.public.film_at","version":0,"operation":"CLONE"}]
SELECT * FROM film_at;
--. no rows

SELECT title, status, path, _change_type, _commit_version, _operation FROM table_changes('film', 5);
--> Metropolis|to watch|datanotes/main/public/film/Metropolis.md|update_preimage|5|UPDATE
--> Metropolis|watched|datanotes/main/public/film/Metropolis.md|update_postimage|5|UPDATE
--> Metropolis|watched|datanotes/main/public/film/Metropolis.md|delete|6|DELETE
SELECT count(DISTINCT id), count(*) FROM table_changes('film', 5) c
JOIN describe_history('film') h ON h.version = c._commit_version AND h.timestamp = c._commit_timestamp;
--> 1|3

-- A restore and a hand edit are versions too.
SELECT restore_table('film', 5) ->> 'commits';
--> [{"table":"main.public.film","version":7,"operation":"RESTORE"}]
SELECT writefile(path, replace(readfile(path), 'rating: 4', 'rating: 5')) > 0 FROM film WHERE title = 'Nosferatu';
--> 1
SELECT version, operation, operation_parameters ->> 'summary', migration_id IS NULL, actor IS NULL,
       json_remove(operation_metrics, '$.num_inserted_rows', '$.num_updated_rows', '$.num_deleted_rows')
FROM describe_history('film') LIMIT 2;
--> 8|EXTERNAL_EDIT||1|1|{"num_added_files":1,"num_removed_files":1,"metadata_changed":false,"violations":0}
--> 7|RESTORE|restore main.public.film to version 5|0|0|{"num_added_files":1,"num_removed_files":0,"metadata_changed":false}

-- A table's own setting wins over the database's.
SELECT configure_database('{"history": true}') -> 'history';
--> true
SELECT create_table('actor', 'name TEXT NOT NULL, born DATE');
INSERT INTO actor VALUES ('Rosalind Russell', '1907-06-04');
SELECT version, operation FROM describe_history('actor');
--> 1|WRITE
--> 0|CREATE TABLE
SELECT json_remove(alter_table('film_before', '{"history": false}'), '$.migration_id');
--> {"ok":true,"op":"alter_table","planned_texts":["datanotes/metastore.yaml"]}
SELECT alter_table('film_at', '{"history": "default"}') ->> 'commits';
--> [{"table":"main.public.film_at","version":1,"operation":"ALTER TABLE"}]

-- Without a table, every table's versions, newest first.
SELECT table_name, version FROM describe_history() LIMIT 5;
--> main.public.film_at|1
--> main.public.actor|1
--> main.public.actor|0
--> main.public.film|8
--> main.public.film|7
