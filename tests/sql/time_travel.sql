-- The conditions on version and timestamp that choose a snapshot. The table has versions 0 to 3.
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT');
INSERT INTO film VALUES ('Faust', 1);
INSERT INTO film VALUES ('Sunrise', 2);
UPDATE film SET rating = 5 WHERE title = 'Faust';

-- With no condition, the present rows bear the latest version and its time.
SELECT title, rating, version FROM film;
--> Faust|5|3
--> Sunrise|2|3
SELECT DISTINCT f.timestamp = h.timestamp FROM film f, describe_history('film') h WHERE h.version = 3;
--> 1

-- One version, however it is given.
SELECT * FROM film WHERE version = 1;
--> Faust|1
SELECT * FROM film WHERE version IS 1;
--> Faust|1
SELECT * FROM film WHERE version = '1';
--> Faust|1
SELECT * FROM film WHERE 1 = version;
--> Faust|1
SELECT *, version FROM film(1);
--> Faust|1|1
.parameter set ?1 1
SELECT * FROM film WHERE version = ?1;
--> Faust|1
.parameter set :text "'01'"
SELECT *, :text, typeof(:text) FROM film WHERE version = :text AND title > :text;
--> Faust|1|01|text
SELECT * FROM film WHERE version = 0;
--. no rows
SELECT f.* FROM film f JOIN describe_history('film') h ON f.version = h.version WHERE h.operation = 'UPDATE';
--> Faust|5
--> Sunrise|2
SELECT h.version, count(f.title) FROM describe_history('film') h LEFT JOIN film f ON f.version = h.version GROUP BY 1;
--> 0|0
--> 1|1
--> 2|2
--> 3|2
SELECT * FROM film WHERE version = (SELECT max(version) - 2 FROM film);
--> Faust|1
SELECT * FROM film WHERE version = 9;
--! has no version 9: it has versions 0 to 3

-- Several versions.
SELECT version, sum(rating) FROM film WHERE version IN (1, 3) GROUP BY version;
--> 1|1
--> 3|7
SELECT version, sum(rating) FROM film WHERE version BETWEEN 2 AND 9 GROUP BY version;
--> 2|3
--> 3|7
SELECT version, title FROM film WHERE version < 2;
--> 1|Faust
SELECT version, count(*) FROM film WHERE version >= 0 GROUP BY version;
--> 1|1
--> 2|2
--> 3|2
SELECT DISTINCT version FROM film WHERE version != 2 ORDER BY version;
--> 1
--> 3
SELECT DISTINCT version FROM film WHERE version IN (SELECT 1) AND (title = 'Faust' OR rating = 2);
--> 1

-- A timestamp gives the last version at or before it, and reads back as given.
CREATE TABLE times AS SELECT version AS v, timestamp AS at FROM describe_history('film');
SELECT *, version FROM film WHERE timestamp = (SELECT at FROM times WHERE v = 1);
--> Faust|1|1
SELECT DISTINCT version FROM film
WHERE timestamp = (SELECT strftime('%Y-%m-%d %H:%M:%f', at, '-0.001 seconds') FROM times WHERE v = 2);
--> 1
SELECT DISTINCT version FROM film
WHERE timestamp = (SELECT strftime('%Y-%m-%dT%H:%M:%f+02:00', at, '+2 hours') FROM times WHERE v = 2);
--> 2
SELECT DISTINCT version, timestamp FROM film WHERE timestamp = '2999-01-01';
--> 3|2999-01-01
SELECT * FROM film WHERE timestamp = '1999-01-01';
--! has no version at or before 1999-01-01
SELECT * FROM film WHERE timestamp = 'yesterday';
--! 'yesterday' is not a timestamp
SELECT * FROM film WHERE timestamp < '2999-01-01';
--! timestamp of main.public.film can only be compared with =
SELECT * FROM film WHERE version = 1 AND timestamp = '2999-01-01';
--! has conditions on both version and timestamp

-- The past can be read into a write, but not written.
UPDATE film SET rating = 0 WHERE version = 1;
--! the past cannot be written
DELETE FROM film WHERE version = 1;
--! the past cannot be written
UPDATE film SET rating = old.rating FROM film(2) old WHERE old.id = film.id;
SELECT *, version FROM film;
--> Faust|1|4
--> Sunrise|2|4

-- Old rows are read through today's columns.
SELECT rename_column('film', 'rating', 'stars');
SELECT stars FROM film WHERE version = 3;
--> 5
--> 2
SELECT drop_column('film', 'stars');
SELECT properties ->> 'rating' FROM film WHERE version = 3;
--> 5
--> 2

-- A vacuumed version is an error, and a range passes over it.
SELECT vacuum_table('film', 3);
SELECT * FROM film WHERE version = 2;
--! has no version 2: it has versions 3 to 6
SELECT min(version) FROM film WHERE version >= 0;
--> 3
SELECT * FROM film WHERE timestamp = (SELECT at FROM times WHERE v = 2);
--! has no version at or before

-- With history off, the present has no version, and no time since then can be read.
SELECT alter_table('film', '{"history": false}');
INSERT INTO film VALUES ('Tabu');
SELECT DISTINCT version IS NULL, timestamp IS NULL FROM film;
--> 1|1
SELECT * FROM film WHERE timestamp = '2999-01-01';
--! has no version for 2999-01-01, when history was off
