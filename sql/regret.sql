-- Regretting a bulk update: see what it did, then take it back.
-- Run it in an empty folder:  DATANOTES_VAULT=. sqlite3 -cmd '.load datanotes' < regret.sql
-- A line that starts with "-->" is what the statement above it gives.

SELECT create_table('book', 'title TEXT NOT NULL UNIQUE, shelf TEXT, rating INT') ->> 'ok';
--> 1
INSERT INTO book(title, shelf) VALUES ('Emma', 'hall'), ('Ivanhoe', 'study'), ('Walden', 'study');

-- The mistake, version 2: the WHERE is missing.
UPDATE book SET shelf = 'attic';
-- Work goes on before anyone notices.
UPDATE book SET rating = 5 WHERE title = 'Emma';
UPDATE book SET shelf = 'desk' WHERE title = 'Walden';

-- What did it do?
SELECT old.title, old.shelf, new.shelf
FROM book(1) AS old JOIN book(2) AS new USING (id) ORDER BY old.title;
--> Emma|hall|attic
--> Ivanhoe|study|attic
--> Walden|study|attic

-- 1. Undo that commit alone. Walden's shelf has changed again, which is a conflict, so skip it.
SELECT undo_migration((SELECT migration_id FROM describe_history('book') WHERE version = 2),
                      '{"skip_conflicts": true}') ->> '$.conflicts[0].path';
--> datanotes/main/public/book/Walden.md
SELECT title, shelf, rating FROM book;
--> Emma|hall|5
--> Ivanhoe|study|
--> Walden|desk|

-- 2. Or take one column from the past, whatever has happened to it since.
UPDATE book SET shelf = old.shelf FROM book(1) AS old WHERE old.id = book.id;
SELECT title, shelf, rating FROM book;
--> Emma|hall|5
--> Ivanhoe|study|
--> Walden|study|

-- 3. Or put the whole table back. The later work goes too, but stays in history.
SELECT restore_table('book', 1) ->> '$.commits[0].version';
--> 7
SELECT title, shelf, rating FROM book;
--> Emma|hall|
--> Ivanhoe|study|
--> Walden|study|
