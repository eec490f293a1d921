-- A condition in the ON of a LEFT JOIN drops no row of the left table, whatever SQLite offers it.
SELECT create_table('film', 'title TEXT, rating INT');
INSERT INTO film VALUES ('Faust', 1), ('Sunrise', NULL);
CREATE TABLE prize(name);
INSERT INTO prize VALUES ('gold');

SELECT title, name FROM film LEFT JOIN prize ON rating IS NOT NULL;
--> Faust|gold
--> Sunrise|
SELECT title, name FROM film LEFT JOIN prize ON title LIKE 'sun%';
--> Faust|
--> Sunrise|gold
CREATE TEMP VIEW prized AS SELECT title, name FROM film LEFT JOIN prize ON title LIKE 'sun%';
SELECT * FROM prized;
--> Faust|
--> Sunrise|gold
