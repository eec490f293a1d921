SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT');
SELECT add_constraint('film', 'stars', '{"rating": {"lte": 5}}');
INSERT INTO film(title, rating) VALUES ('Faust', 3), ('Metropolis', 4), ('Nosferatu', 5);
SELECT title FROM film WHERE rowid = last_insert_rowid();
--> Nosferatu

-- Nothing reaches the vault before COMMIT, and ROLLBACK makes a dry run.
BEGIN;
INSERT INTO film(title) VALUES ('Sunrise');
UPDATE film SET title = 'Faust (1926)' WHERE title = 'Faust';
UPDATE film SET rating = 1 WHERE title = 'Metropolis';
DELETE FROM film WHERE title = 'Nosferatu';
SELECT action, substr(path, 28), substr(old_path, 28) FROM pending_changes;
--> move|Faust (1926).md|Faust.md
--> update|Metropolis.md|
--> create|Sunrise.md|
--> archive|_archive/Nosferatu.md|Nosferatu.md
SELECT readfile('datanotes/main/public/film/Sunrise.md') IS NULL;
--> 1
-- The past is unmoved by uncommitted work.
SELECT title, rating FROM film(2);
--> Faust|3
--> Metropolis|4
--> Nosferatu|5
ROLLBACK;
SELECT count(*), max(version) FROM film;
--> 3|2
SELECT * FROM pending_changes;
--. no rows

-- Savepoints nest, also around a table that joins late, and ordinary tables go back with the notes.
SELECT create_table('actor', 'name TEXT');
CREATE TABLE log(entry);
BEGIN;
UPDATE film SET rating = 1 WHERE title = 'Faust';
SAVEPOINT one;
UPDATE film SET rating = 2 WHERE title = 'Faust';
INSERT INTO actor VALUES ('Max Schreck');
INSERT INTO log VALUES ('one');
SAVEPOINT two;
INSERT INTO actor VALUES ('Brigitte Helm');
ROLLBACK TO two;
SELECT name FROM actor;
--> Max Schreck
ROLLBACK TO one;
SELECT rating, (SELECT count(*) FROM actor), (SELECT count(*) FROM log) FROM film LIMIT 1;
--> 1|0|0
INSERT INTO actor VALUES ('Emil Jannings');
COMMIT;
SELECT table_name, version, operation FROM describe_history() ORDER BY timestamp DESC, 1 LIMIT 2;
--> main.public.actor|1|BATCH
--> main.public.film|3|BATCH

-- A savepoint can be the whole transaction.
SAVEPOINT whole;
DELETE FROM film;
ROLLBACK TO whole;
RELEASE whole;
SELECT count(*), max(version) FROM film;
--> 3|3

-- A change and its reverse are no commit.
BEGIN;
UPDATE film SET rating = 2 WHERE title = 'Faust';
UPDATE film SET rating = 1 WHERE title = 'Faust';
COMMIT;
SELECT max(version) FROM film;
--> 3

-- A refused statement leaves none of its rows, and the transaction goes on.
CREATE TABLE wish(title, rating);
INSERT INTO wish VALUES ('Faust', 2), ('Metropolis', 2), ('Nosferatu', 9);
BEGIN;
INSERT INTO film(title) VALUES ('Sunrise');
UPDATE film SET rating = wish.rating FROM wish WHERE wish.title = film.title;
--! violates CHECK stars
INSERT OR FAIL INTO film(title) VALUES ('Tabu'), ('Faust');
--! refused, nothing was written
--! title must be unique
UPDATE OR FAIL film SET rating = rating + 1;
--! violates CHECK stars
INSERT OR FAIL INTO film(title) VALUES ('Faust');
--! title must be unique
COMMIT;
SELECT title, rating FROM film;
--> Faust|1
--> Metropolis|4
--> Nosferatu|5
--> Sunrise|
INSERT OR FAIL INTO film(title) VALUES ('Tabu'), ('Faust');
--! refused, nothing was written
--! title must be unique
SELECT count(*) FROM film;
--> 4

-- OR IGNORE skips only the refused rows, and OR ROLLBACK ends the transaction.
UPDATE OR IGNORE film SET rating = wish.rating FROM wish WHERE wish.title = film.title;
SELECT group_concat(rating) FROM film;
--> 2,2,5
BEGIN;
INSERT INTO film(title) VALUES ('Tabu');
INSERT OR ROLLBACK INTO film(title) VALUES ('Faust');
--! title must be unique
COMMIT;
--! no transaction is active

-- History keeps the statement with its values, and the summary is for one commit.
SELECT datanotes_set_summary('a second look');
UPDATE film SET rating = 3 WHERE title = 'Sunrise';
UPDATE film SET rating = 4 WHERE title = 'Sunrise';
SELECT operation_parameters FROM describe_history('film') LIMIT 2;
--> {"summary":"update film","statement":"UPDATE film SET rating = 4 WHERE title = 'Sunrise';"}
--> {"summary":"a second look","statement":"UPDATE film SET rating = 3 WHERE title = 'Sunrise';"}
SELECT datanotes_last_commit() ->> 'commits';
--> [{"table":"main.public.film","version":7,"operation":"UPDATE"}]

-- The past, and what we keep for ourselves, cannot be written.
UPDATE film SET rating = 1 WHERE version = 2;
--! the past cannot be written
DELETE FROM film WHERE version = 7;
--! the past cannot be written
INSERT INTO film(title, version) VALUES ('Tabu', 1);
--! the version of main.public.film cannot be written
UPDATE film SET properties = '{}';
--! the properties of main.public.film cannot be written
UPDATE film SET rowid = 99;
--! the rowid of main.public.film cannot be written
UPDATE film SET rating = old.rating FROM film(2) old WHERE old.id = film.id;
SELECT group_concat(rating) FROM film;
--> 3,4,5,4

-- UPDATE … FROM gives back every value, and must not take an unreadable one for a NULL to write.
SELECT writefile('datanotes/main/public/film/Tabu.md', '---
title: Tabu
rating: high
---
');
UPDATE film SET body = 'Seen.' FROM (SELECT 'Tabu' AS title) t WHERE t.title = film.title;
SELECT properties ->> 'rating', body FROM film WHERE title = 'Tabu';
--> high|Seen.

-- DROP TABLE is refused, and loses no write of its transaction.
BEGIN;
INSERT INTO actor VALUES ('Camilla Horn');
DROP TABLE actor;
--! access permission denied
COMMIT;
SELECT name FROM actor;
--> Camilla Horn
--> Emil Jannings
ALTER TABLE film RENAME TO movie;
--! alter_table('main.public.film', '{"name":"movie"}')

-- A table that is registered inside a transaction obeys its savepoints.
BEGIN;
SAVEPOINT early;
SELECT datanotes_open();
INSERT INTO actor VALUES ('Greta Schröder');
ROLLBACK TO early;
COMMIT;
SELECT count(*) FROM actor;
--> 2

-- A function joins the transaction, or else is its own, but cannot run inside a write.
BEGIN;
SELECT create_table('studio', 'name TEXT') ->> 'migration_id' IS NULL;
--> 1
INSERT INTO studio VALUES ('UFA');
ROLLBACK;
SELECT * FROM studio;
--! no such table: studio
INSERT INTO log SELECT drop_constraint('film', 'stars');
--! call it as a bare SELECT
SELECT drop_constraint('film', 'stars', '{"dry_run": true}') ->> 'planned_texts';
--> ["datanotes/metastore.yaml"]
SELECT drop_constraint('film', 'stars', '{"dryrun": true}');
--! unknown option 'dryrun'
SELECT drop_constraint('film');
--! call it as drop_constraint(table, name [, options])
SELECT name FROM describe_table('film') WHERE kind = 'constraint';
--> stars

-- No stored view or trigger can call a function that writes.
CREATE VIEW trap AS SELECT drop_table('film');
SELECT * FROM trap;
--! unsafe use of drop_table()

-- History keeps no statement that may hold a password, whichever of its calls commits.
BEGIN;
SELECT delete_webhook(create_webhook('http://me:hunter2@127.0.0.1:9/') ->> 'id'),
  alter_table('film', '{"description": "Silent films"}');
COMMIT;
SELECT operation_parameters FROM describe_history('film') LIMIT 1;
--> {"summary":"batch"}
