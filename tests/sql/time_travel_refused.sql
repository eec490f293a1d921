-- A condition that SQLite keeps from the table is an error that shows the form to use, never the
-- present rows or none.
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT');
INSERT INTO film VALUES ('Faust', 1);
INSERT INTO film VALUES ('Sunrise', 2);
UPDATE film SET rating = 5 WHERE title = 'Faust';
PRAGMA trusted_schema = ON;
CREATE TABLE wanted(n);
INSERT INTO wanted VALUES (1);

-- Expressions.
SELECT * FROM film WHERE version + 0 = 1;
--! cannot tell which version of
--! WHERE version = 5
SELECT * FROM film WHERE +version = 1;
--! cannot tell which version of
SELECT * FROM film WHERE CAST(version AS TEXT) = '1';
--! cannot tell which version of
SELECT * FROM film WHERE date(timestamp) = '2020-01-01';
--! cannot tell which version of
SELECT * FROM film WHERE version = 1 OR title = 'x';
--! cannot tell which version of
SELECT * FROM film WHERE NOT version = 3;
--! cannot tell which version of
SELECT * FROM film WHERE version NOT IN (2, 3);
--! cannot tell which version of
SELECT * FROM film WHERE version = rating;
--! cannot tell which version of
SELECT * FROM film WHERE version = 1 = 1;
--! cannot tell which version of
SELECT * FROM film WHERE 1 IN (version, rating + 9);
--! cannot tell which version of
SELECT * FROM film WHERE CASE WHEN 1 AND version = 1 AND 1 THEN 1 END;
--! cannot tell which version of
SELECT * FROM "main.public.film" [f] WHERE `F`."VERSION" /* ) */ - 1 = 0;
--! cannot tell which version of

-- Outer joins.
SELECT * FROM film LEFT JOIN wanted ON film.version = 1;
--! cannot tell which version of
SELECT * FROM wanted LEFT JOIN film ON film.rating = n WHERE coalesce(film.version, 0) = 1;
--! cannot tell which version of
SELECT * FROM film LEFT JOIN (SELECT 1 AS version) USING (version);
--! cannot tell which version of
SELECT * FROM (SELECT title, version FROM film LIMIT 9) NATURAL JOIN (SELECT 1 AS version);
--! cannot tell which version of

-- Aggregates.
SELECT title FROM film GROUP BY title HAVING min(version) = 1;
--! cannot tell which version of
SELECT count(*) FILTER (WHERE version = 1) FROM film;
--! cannot tell which version of
SELECT sum(version = 1) FROM film;
--! cannot tell which version of
SELECT max(CASE version WHEN 1 THEN rating END) FROM film;
--! cannot tell which version of
SELECT sum(k) FROM (SELECT version = 1 k FROM film);
--! cannot tell which version of
SELECT count(*) FROM film GROUP BY version = 1;
--! cannot tell which version of
SELECT timestamp < '2020' AS old, count(*) FROM film GROUP BY 1;
--! cannot tell which version of
SELECT title FROM film ORDER BY version = 1 DESC LIMIT 1;
--! cannot tell which version of
INSERT INTO wanted SELECT version = 1 FROM film;
--! cannot tell which version of

-- A time is no version.
SELECT * FROM film WHERE version <= '2020-01-01';
--! '2020-01-01' is not a version
SELECT * FROM film WHERE version BETWEEN 1 AND date('2020-01-02');
--! '2020-01-02' is not a version
SELECT * FROM film WHERE version IN (1, '2020-01-03');
--! '2020-01-03' is not a version

-- Aliases and subqueries.
SELECT title, version v FROM film WHERE v + 0 = 1;
--! cannot tell which version of
SELECT * FROM (SELECT title, version + 0 AS v FROM film) WHERE v = 1;
--! cannot tell which version of
SELECT * FROM (SELECT title, version + 0 FROM film) WHERE "version + 0" = 1;
--! cannot tell which version of
SELECT * FROM (SELECT * FROM (SELECT title, version AS v FROM film LIMIT 9)) WHERE v = 1;
--! cannot tell which version of
WITH c(t, v) AS MATERIALIZED (SELECT title, version FROM film) SELECT * FROM c WHERE v + 0 = 1;
--! cannot tell which version of
SELECT * FROM (SELECT 'x' AS t, 0 AS v UNION SELECT title, version FROM film) WHERE v + 0 = 1;
--! cannot tell which version of
SELECT * FROM film WHERE EXISTS (SELECT 1 FROM wanted WHERE version = n);
--! cannot tell which version of
SELECT * FROM wanted WHERE n IN (SELECT version FROM film);
--! cannot tell which version of
SELECT version FROM film INTERSECT SELECT 1;
--! cannot tell which version of
SELECT title FROM film(1) UNION ALL SELECT title FROM film WHERE version + 0 = 2 ORDER BY 1;
--! cannot tell which version of
SELECT * FROM film a, film b WHERE a.version = 1 AND b.version + 0 = 2;
--! cannot tell which version of

-- Views and triggers.
CREATE TEMP VIEW first AS SELECT * FROM film WHERE version + 0 = 1;
CREATE TEMP VIEW over_first AS SELECT * FROM first;
CREATE TEMP VIEW stamped(t, v) AS SELECT title, version FROM film;
CREATE TABLE copies(title);
CREATE TEMP TRIGGER copy AFTER INSERT ON wanted BEGIN
  INSERT INTO copies SELECT title FROM film WHERE version + 0 = new.n;
END;
SELECT * FROM first;
--! cannot tell which version of
SELECT * FROM over_first;
--! cannot tell which version of
SELECT * FROM stamped WHERE v + 0 = 1;
--! cannot tell which version of
INSERT INTO wanted VALUES (2);
--! cannot tell which version of
UPDATE film SET rating = 0 WHERE title IN (SELECT title FROM first);
--! cannot tell which version of
CREATE TEMP TRIGGER forget INSTEAD OF DELETE ON stamped WHEN old.v = 1 BEGIN
  INSERT INTO copies VALUES (old.t);
END;
DELETE FROM stamped;
--! cannot tell which version of
CREATE TEMP TRIGGER touch INSTEAD OF UPDATE ON stamped BEGIN
  INSERT INTO copies SELECT new.t WHERE new.v = 1;
END;
UPDATE stamped SET t = 'x';
--! cannot tell which version of

-- Writes.
UPDATE film SET rating = 0 WHERE version + 0 = 3;
--! cannot tell which version of
DELETE FROM film WHERE version + 0 = 3;
--! cannot tell which version of
CREATE TABLE old AS SELECT * FROM film WHERE version + 0 = 1;
--! cannot tell which version of
SELECT *, version FROM film;
--> Faust|5|3
--> Sunrise|2|3
