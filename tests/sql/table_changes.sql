SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT, seen BOOLEAN');
SELECT create_table('actor', 'name TEXT, body TEXT');
INSERT INTO film(title, body) VALUES ('M', 'first'), ('Faust', 'deal');
UPDATE film SET rating = 4, seen = 1, body = 'second' WHERE title = 'M';
UPDATE film SET title = 'M (1931)' WHERE title = 'M';
DELETE FROM film WHERE title = 'Faust';

-- Both ends are included, and a rename is an update.
SELECT _commit_version, _change_type, link_name(path), rating, body FROM table_changes('film', 2, 3);
--> 2|update_preimage|M||first
--> 2|update_postimage|M|4|second
--> 3|update_preimage|M|4|second
--> 3|update_postimage|M (1931)|4|second
SELECT json_remove(row, '$.id'), row ->> 'id' = id FROM table_changes('film', 3, 3) LIMIT 1;
--> {"title":"M","rating":4,"seen":true}|1
SELECT _change_type, title FROM table_changes('film', (SELECT timestamp FROM describe_history('film') LIMIT 1));
--> delete|Faust
SELECT * FROM table_changes('film', 0, 0);
--. no rows
SELECT _change_type, title FROM table_changes('film', 0) WHERE _commit_version = 4;
--> delete|Faust
SELECT * FROM table_changes('film', 0, 2) WHERE _commit_version = 4;
--. no rows
SELECT * FROM table_changes('film', 3, 2);
--! the end, version 2, is before the start, version 3
SELECT * FROM table_changes('film', 0, 9);
--! it has versions 0 to 4
SELECT * FROM table_changes('flim', 0);
--! unknown table 'flim'
-- Another table's column is an error, not NULL.
SELECT name FROM table_changes('film', 0);
--! unknown column 'name' in table 'film'
-- A declared column wins over ours.
INSERT INTO actor(name, body, _body) VALUES ('Peter', 'short', 'text');
SELECT body, _body FROM table_changes('actor', 1);
--> short|text

SELECT title, rating, from_version, to_version FROM row_history('film') ORDER BY from_version, title;
--> Faust||1|4
--> M||1|2
--> M|4|2|3
--> M (1931)|4|3|
SELECT count(*) FROM row_history('film') r
JOIN describe_history('film') a ON a.version = r.from_version AND a.timestamp = r.valid_from
LEFT JOIN describe_history('film') b ON b.version = r.to_version WHERE b.timestamp IS r.valid_to;
--> 4

-- Old rows read under today's names.
SELECT rename_column('film', 'rating', 'stars');
SELECT stars, row ->> 'stars', row ->> 'rating' FROM table_changes('film', 2, 2) WHERE _change_type = 'update_postimage';
--> 4|4|

-- Across a gap in history, one version holds the net change.
SELECT alter_table('film', '{"history": false}');
UPDATE film SET stars = 1;
SELECT stars, from_version, to_version FROM row_history('film') WHERE from_version = 5;
--> 4|5|6
UPDATE film SET stars = 2;
INSERT INTO film(title) VALUES ('Brief'), ('Sunrise');
DELETE FROM film WHERE title = 'Brief';
SELECT alter_table('film', '{"history": true}');
SELECT _commit_version, _change_type, title, stars FROM table_changes('film', 6) ORDER BY title, stars DESC;
--> 6|update_preimage|M (1931)|4
--> 6|update_postimage|M (1931)|2
--> 6|insert|Sunrise|

-- An open transaction's writes are no version yet.
BEGIN;
UPDATE film SET stars = 3;
SELECT max(_commit_version) FROM table_changes('film', 0);
--> 6
ROLLBACK;

-- A dropped table's history stays readable.
SELECT drop_table('film');
SELECT _operation, _change_type, row ->> 'title', row ->> 'stars' FROM table_changes('film', 7) ORDER BY path;
--> DROP TABLE|delete|M (1931)|2
--> DROP TABLE|delete|Sunrise|

SELECT title, stars FROM table_changes('film', 7) ORDER BY path;
--> M (1931)|2
--> Sunrise|

-- After a vacuum, the rows before the oldest kept version come from the feed, without their bodies.
SELECT vacuum_table('film', 3);
SELECT _commit_version, _change_type, title FROM table_changes('film', 3, 4);
--> 3|update_preimage|M
--> 3|update_postimage|M (1931)
--> 4|delete|Faust
SELECT body FROM table_changes('film', 3);
--! was vacuumed; leave out `body`
SELECT _change_type, row ->> 'title' FROM table_changes('film', 4, 4);
--> delete|Faust
SELECT row ->> 'title', from_version, to_version FROM row_history('film') WHERE from_version = 3 ORDER BY path;
--> Faust|3|4
--> M (1931)|3|5
SELECT vacuum_table('film', 4);
SELECT _change_type, title FROM table_changes('film', 4, 4);
--> delete|Faust
-- The feed cannot say what changed across a gap in history.
SELECT vacuum_table('film', 6);
SELECT * FROM table_changes('film', 6);
--! is no longer known, since the versions before it were vacuumed; start at version 7

-- Changes come in pages; none is lost or repeated at a page's edge.
INSERT INTO actor(name) SELECT 'a' || value FROM generate_series(1, 600);
UPDATE actor SET body = 'x' WHERE name LIKE 'a%5';
BEGIN;
UPDATE actor SET body = 'y' WHERE name LIKE 'a%0';
DELETE FROM actor WHERE body IS NOT 'y';
COMMIT;
SELECT _change_type, count(*), count(DISTINCT id) FROM table_changes('actor', 4) GROUP BY 1;
--> delete|541|541
--> update_postimage|60|60
--> update_preimage|60|60
