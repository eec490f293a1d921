-- Using version and timestamp in other ways than a condition reads the present.
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT');
INSERT INTO film VALUES ('Faust', 1);
INSERT INTO film VALUES ('Sunrise', 2);
UPDATE film SET rating = 5 WHERE title = 'Faust';
PRAGMA trusted_schema = ON;
CREATE TABLE release(title, version);
INSERT INTO release VALUES ('Faust', 7);
-- A view that would be refused harms no statement that does not reach it.
CREATE TEMP VIEW hidden AS SELECT * FROM film WHERE version + 0 = 1;

-- Listing, grouping, sorting and aggregating.
SELECT title, version, length(timestamp) FROM film WHERE rating > 2 ORDER BY version, timestamp DESC;
--> Faust|3|24
SELECT version, count(*) FROM film GROUP BY version HAVING count(*) > 1;
--> 3|2
SELECT max(version), count(DISTINCT timestamp) FROM film;
--> 3|1
SELECT title, rank() OVER w FROM film WINDOW w AS (ORDER BY version, rating);
--> Sunrise|1
--> Faust|2
SELECT sum(rating) OVER (ORDER BY version, rating ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM film;
--> 2
--> 7
SELECT title, version = 3 FROM film ORDER BY title DESC;
--> Sunrise|1
--> Faust|1
SELECT t, v FROM (SELECT title t, rating r, version v FROM film LIMIT 9) WHERE r = 5;
--> Faust|3
CREATE TEMP VIEW stamped(t, v) AS SELECT title, version FROM film;
SELECT * FROM stamped WHERE t = 'Faust';
--> Faust|3
CREATE TABLE forgotten(t, v);
CREATE TEMP TRIGGER forget INSTEAD OF DELETE ON stamped WHEN old.t = 'Faust' BEGIN
  INSERT INTO forgotten VALUES (old.t, old.v);
END;
DELETE FROM stamped;
UPDATE forgotten SET v = v + film.version FROM film WHERE title = t;
SELECT * FROM forgotten;
--> Faust|6

-- The facets of Datasette.
select version, count(*) as n from (select id, title, version, timestamp from film) where version is not null group by version;
--> 3|2
with limited as (select * from (select title, version from film) limit 1000)
select version as value, count(*) as n from limited where value is not null group by value;
--> 3|2
SELECT count(*) FROM film WHERE version IS NULL OR timestamp NOTNULL;
--> 2

-- The words in strings and comments.
SELECT version FROM film WHERE title <> 'version + 0 = 1' /* OR version = 1 */ AND title <> 'version' -- OR version = 2
LIMIT 1;
--> 3

-- Another table's version.
SELECT f.version, r.version FROM film f JOIN release r USING (title) WHERE r.version + 0 = 7;
--> 3|7
SELECT version FROM film WHERE title IN (SELECT title FROM release WHERE version + 0 = 7);
--> 3
SELECT DISTINCT f.version FROM film f, describe_history('film') h WHERE h.version % 2 = 1;
--> 3
SELECT DISTINCT version FROM film WHERE EXISTS (SELECT 1 FROM describe_history('film') WHERE date(timestamp) > '2000');
--> 3

-- The present beside the past.
SELECT version, title FROM film WHERE rating = 5 UNION SELECT version, title FROM film WHERE version = 1;
--> 1|Faust
--> 3|Faust
SELECT now.version, now.title FROM film now LEFT JOIN film old ON old.id = now.id AND old.version = 1 WHERE old.version IS NULL;
--> 3|Sunrise
SELECT DISTINCT now.version, old.version FROM film now, film old WHERE (old.version BETWEEN 1 AND 1 AND old.version + 0 = 1);
--> 3|1

-- An UPDATE uses every column of its table.
UPDATE film SET rating = rating + 1;
UPDATE film AS f SET rating = 9 WHERE f.title IN (SELECT title FROM release);
UPDATE film SET rating = 4 WHERE id IN (SELECT id FROM film WHERE version = 1);
SELECT * FROM film;
--> Faust|4
--> Sunrise|3
UPDATE film SET rating = old.rating FROM film old WHERE old.version = 2 AND old.id = film.id;
SELECT * FROM film;
--> Faust|1
--> Sunrise|2
CREATE TEMP TRIGGER rate AFTER INSERT ON release BEGIN
  UPDATE film SET rating = new.version WHERE title = new.title;
END;
INSERT INTO release VALUES ('Sunrise', 8);
SELECT rating FROM film WHERE title = 'Sunrise';
--> 8

-- Any shape of statement, and keywords as names.
CREATE TABLE odd("left", end, match, window);
INSERT INTO odd VALUES (1, 2, 3, 4);
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 3)
UPDATE OR IGNORE main.film AS f NOT INDEXED SET (rating) = (SELECT sum(i) FROM n) WHERE title IS NOT DISTINCT FROM 'Faust';
UPDATE film SET rating = rating + CASE WHEN end > 1 THEN match END + window
FROM odd JOIN (release CROSS JOIN json_each('[1]') j) ON j.value = odd.left WHERE release.title = film.title;
SELECT * FROM film;
--> Faust|13
--> Sunrise|15
CREATE TABLE seen(title PRIMARY KEY, version);
INSERT INTO seen SELECT title, version FROM film WHERE true
ON CONFLICT (title) DO UPDATE SET version = excluded.version WHERE version < excluded.version;
CREATE TABLE kept AS SELECT DISTINCT version FROM film;
SELECT count(*) FROM seen NATURAL JOIN kept;
--> 2
