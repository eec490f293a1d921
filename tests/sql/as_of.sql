-- vault: allotment
-- The list_ tables show the vault as it was, or say why they cannot.
SELECT datanotes_revision();
--> 1
UPDATE list_notes SET body = 'See [[Beans]].' WHERE path = 'Home.md';
UPDATE list_notes SET path = 'Plants/Runners.md' WHERE path = 'Plants/Beans.md';
SELECT create_table('film', 'title TEXT');
INSERT INTO film VALUES ('Faust');
SELECT datanotes_revision();
--> 5
SELECT version, revision FROM describe_history('film');
--> 1|5
--> 0|4

SELECT path FROM list_notes(2);
--> Diary/2031-04-09.md
--> Home.md
--> Plants/Beans.md
--> Plants/Kale.md
--> Plants/Rhubarb.md
SELECT body, size FROM list_notes(2) WHERE path = 'Home.md';
--> See [[Beans]].|14
SELECT as_of, body FROM list_notes WHERE as_of IN (2, '3') AND name = 'Home';
--> 2|See [[Beans]].
--> 3|See [[Runners]].
SELECT count(*) FROM list_notes(2) WHERE path = 'Plants/Runners.md';
--> 0
SELECT target, target_path FROM list_links(2) WHERE path = 'Home.md';
--> Beans|Plants/Beans.md
SELECT count(*) FROM list_links(2) WHERE target_path = 'Plants/Beans.md' AND path = 'Home.md';
--> 1
SELECT h.version, count(n.table_name) FROM describe_history('film') h, list_notes(h.timestamp) n GROUP BY 1;
--> 0|0
--> 1|1
SELECT count(*) FROM list_notes('2999-01-01');
--> 6
SELECT count(*) FROM (SELECT * FROM list_notes(5) EXCEPT SELECT * FROM list_notes);
--> 0

-- An open transaction's writes are in no revision.
BEGIN;
UPDATE list_notes SET body = 'Draft', path = 'Start.md' WHERE path = 'Home.md';
INSERT INTO film VALUES ('M');
SELECT datanotes_revision(), count(*), sum(path = 'Home.md') FROM list_notes(5);
--> 5|6|1
SELECT body FROM list_notes(5) WHERE path = 'Home.md';
--> See [[Runners]].
ROLLBACK;

SELECT * FROM list_notes(NULL);
--! as_of is NULL; give a revision or a timestamp
SELECT * FROM list_links((SELECT 1 WHERE 0));
--! as_of is NULL; give a revision or a timestamp
SELECT * FROM list_notes(6);
--! there is no revision 6: the earliest is 1, of
SELECT * FROM list_notes(-1);
--! there is no revision -1: the earliest is 1, of
SELECT * FROM list_notes('1999-01-01');
--! there is no revision at or before 1999-01-01: the earliest is 1, of
SELECT * FROM list_notes('yesterday');
--! 'yesterday' is not a timestamp; write one as in

-- Whatever SQLite keeps from the function is an error, and never the present.
SELECT path FROM list_notes WHERE as_of = 2 OR path = 'Home.md';
--! cannot tell which revision to read
SELECT path FROM list_notes WHERE as_of + 0 = 2;
--! cannot tell which revision to read
SELECT n.path FROM list_notes n, list_notes o WHERE o.as_of > 2;
--! cannot tell which revision to read
SELECT path FROM list_notes((SELECT 2)) WHERE path = 'Plants/Beans.md' OR name = 'Home';
--> Home.md
--> Plants/Beans.md
WITH old AS MATERIALIZED (SELECT path FROM list_notes(2)) SELECT count(*) FROM (SELECT 1) RIGHT JOIN old;
--> 5

-- The past cannot be written, but a write can read it.
UPDATE list_notes SET body = 'x' WHERE as_of = 2 AND path = 'Home.md';
--! the past cannot be written; leave as_of out
UPDATE list_notes SET as_of = 2 WHERE path = 'Home.md';
--! the past cannot be written; leave as_of out
DELETE FROM list_notes WHERE as_of = 2;
--! the past cannot be written; leave as_of out
UPDATE list_notes SET body = old.body FROM list_notes(2) old
WHERE old.path = list_notes.path AND old.name = 'Home';
SELECT body FROM list_notes WHERE path = 'Home.md';
--> See [[Beans]].
