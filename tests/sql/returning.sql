-- INSERT … RETURNING gives what was stored, or is refused: SQLite itself knows only what was given.
SELECT create_table('film', 'title TEXT, status TEXT DEFAULT ''new'', score REAL');
INSERT INTO film VALUES ('Faust', 'seen', 4.5), ('Tabu', 'seen', NULL) RETURNING *;
--> Faust|seen|4.5
--> Tabu|seen|
INSERT INTO film(title) VALUES ('Sunrise') RETURNING upper(title), 'id';
--> SUNRISE|id
INSERT INTO film(title) VALUES ('Phantom') RETURNING id;
--! RETURNING cannot give the id
--! last_insert_rowid()
INSERT OR IGNORE INTO main."film"(title) VALUES ('Phantom') RETURNING length(path) AS n;
--! RETURNING cannot give the path
INSERT INTO film(title) VALUES ('Phantom') RETURNING rowid;
--! RETURNING cannot give the rowid
INSERT INTO film(title, status) VALUES ('Phantom', 'seen'), ('Tartuffe', NULL) RETURNING *;
--! RETURNING cannot give the status

-- An ordinary table keeps its RETURNING, though its trigger writes a note.
CREATE TABLE wish(id INTEGER PRIMARY KEY, title);
CREATE TEMP TRIGGER grant_wish AFTER INSERT ON wish BEGIN INSERT INTO film(title) VALUES (new.title); END;
INSERT INTO wish(title) VALUES ('City Girl') RETURNING id;
--> 1
SELECT title FROM film;
--> City Girl
--> Faust
--> Sunrise
--> Tabu
