SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, code TEXT UNIQUE, status TEXT DEFAULT ''new'', rating INT');
INSERT INTO film VALUES ('Faust', 'f', 'seen', 3), ('Sunrise', 's', NULL, NULL);

-- A refused row undoes its statement, unless it is ignored.
INSERT INTO film(title) VALUES ('Tabu'), ('faust');
--! must be unique (ignoring case and outer spaces), but 'faust' is also in
INSERT OR FAIL INTO film(title) VALUES ('Tabu'), ('faust');
--! title must be unique
INSERT OR IGNORE INTO film(title, rating) VALUES ('faust', 1), ('Phantom', 'good'), (NULL, 1), ('Tartuffe', 2);
SELECT title, rating FROM film;
--> Faust|3
--> Sunrise|
--> Tartuffe|2

-- OR REPLACE sets what is given on the note that has the unique value, and keeps the rest. '' clears a field.
CREATE TABLE ids AS SELECT id, title FROM film;
INSERT OR REPLACE INTO film(title, rating, status) VALUES ('Faust', 5, ''), ('Tabu', 4, NULL);
SELECT title, code, status, rating, id IN (SELECT id FROM ids) FROM film;
--> Faust|f||5|1
--> Sunrise|s|new||1
--> Tabu||new|4|0
--> Tartuffe||new|2|1
REPLACE INTO film(id, title) SELECT id, 'Herr Tartuffe' FROM ids WHERE title = 'Tartuffe';
SELECT link_name(path) FROM film WHERE rating = 2;
--> Herr Tartuffe
REPLACE INTO film(path, rating) SELECT path, 1 FROM film WHERE rating = 2;
SELECT title FROM film WHERE rating = 1;
--> Herr Tartuffe
REPLACE INTO film(title, code) VALUES ('Faust', 's');
--! not clear which to replace
REPLACE INTO film(id, title) VALUES ('other', 'Faust');
--! id is an identity, and cannot be changed after the insert

-- UPDATE OR REPLACE archives the row that is in the way.
UPDATE OR REPLACE film SET title = 'Tabu' WHERE code = 's';
SELECT path, properties ->> 'code' FROM list_notes WHERE name = 'Tabu';
--> datanotes/main/public/film/Tabu.md|s
--> datanotes/main/public/film/_archive/Tabu.md|

-- A blank cell of a CSV is NULL.
SELECT writefile('films.csv', 'title,code,status,rating' || char(10) || 'Phantom,,,' || char(10) || '"City Girl, The",,seen,4' || char(10));
.import --csv --skip 1 films.csv film
SELECT title, code IS NULL, status, quote(rating) FROM film WHERE title IN ('Phantom', 'City Girl, The') ORDER BY 1;
--> City Girl, The|1|seen|4
--> Phantom|1|new|NULL

-- A row that a link column still names cannot be deleted; by COMMIT nothing must name it.
SELECT create_table('review', '[{"name": "title", "type": "string"}, {"name": "film", "type": "link"}]');
INSERT INTO review VALUES ('Grand', '[[Faust]]');
DELETE FROM film WHERE title = 'Faust';
--! review/Grand.md': film links to [[Faust]]
--! after deleting 'datanotes/main/public/film/Faust.md'
BEGIN;
UPDATE film SET title = 'Tabu 2' WHERE title = 'Tabu';
UPDATE film SET title = 'Tabu' WHERE title = 'Faust';
DELETE FROM film WHERE title = 'Tabu';
COMMIT;
--! review/Grand.md': film links to [[Tabu]]
SELECT film FROM review;
--> [[Faust]]
-- Nor may the link slide to another note of that name.
SELECT writefile('datanotes/main/public/film/a/b/Faust.md', '---' || char(10) || 'title: Faust again' || char(10) || '---');
DELETE FROM film WHERE title = 'Faust';
--! would name 'datanotes/main/public/film/a/b/Faust.md' instead
BEGIN;
DELETE FROM film WHERE title = 'Faust';
INSERT INTO film(title) VALUES ('Faust');
COMMIT;
BEGIN;
DELETE FROM film WHERE title = 'Faust';
DELETE FROM review;
COMMIT;
SELECT name FROM list_notes WHERE folder LIKE '%film/_archive';
--> Faust-2
--> Faust
--> Tabu
