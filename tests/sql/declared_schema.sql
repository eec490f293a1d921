-- Clients see each type and an INTEGER PRIMARY KEY, and no NOT NULL.
SELECT create_table('trip', 'code TEXT PRIMARY KEY, day DATE NOT NULL, at DATETIME, paid BOOL, km REAL,
  mode ENUM(''rail'', ''sea''), stops LIST, extra JSON, home LINK');
SELECT create_table('leg', 'trip TEXT REFERENCES trip(code), n INT CHECK (n > 0), note TEXT CHECK (note REGEXP ''^x''), PRIMARY KEY (n, trip)');
SELECT create_table('stop', 'id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, CHECK (id < 50)');
SELECT name, type, "notnull", pk FROM pragma_table_info('trip');
--> code|TEXT|0|0
--> day|DATE TEXT|0|0
--> at|DATETIME TEXT|0|0
--> paid|BOOLEAN INTEGER|0|0
--> km|REAL|0|0
--> mode|ENUM TEXT|0|0
--> stops|LIST TEXT|0|0
--> extra|JSON TEXT|0|0
--> home|LINK TEXT|0|0
SELECT name, pk FROM pragma_table_info('leg') UNION ALL SELECT name, pk FROM pragma_table_info('stop');
--> trip|0
--> n|0
--> note|0
--> id|1
--> name|0
INSERT INTO trip(code, day, mode) VALUES ('t1', '2031-04-01', 'sea');
INSERT INTO leg VALUES ('t1', 1, NULL);
INSERT INTO stop(name) VALUES ('Bergen');
UPDATE trip SET km = 1;
SELECT count(*) FROM trip WHERE day >= '2031' AND day < '2032';
--> 1
-- A key does not make SQLite take the versions of a row for one.
INSERT INTO stop(name) VALUES ('Oslo');
DELETE FROM stop WHERE id = 2;
SELECT DISTINCT name FROM stop WHERE id = 1 AND version >= 1;
--> Bergen
PRAGMA integrity_check;
--> ok

-- An export has the keys and constraints that its rows meet.
SELECT datanotes_export('whole.db');
SELECT writefile('datanotes/main/public/stop/Nameless.md', 'By hand.');
SELECT writefile('datanotes/main/public/leg/Astray.md', '---' || char(10) || '{trip: t9, n: 0}' || char(10) || '---');
SELECT datanotes_export('flawed.db');
ATTACH 'whole.db' AS whole;
ATTACH 'flawed.db' AS flawed;
SELECT sql FROM whole.sqlite_master WHERE type = 'table';
--> CREATE TABLE "trip"("id" TEXT NOT NULL UNIQUE, "code" TEXT NOT NULL, "day" DATE TEXT NOT NULL, "at" DATETIME TEXT, "paid" BOOLEAN INTEGER, "km" REAL, "mode" ENUM TEXT CHECK ("mode" IN ('rail', 'sea')), "stops" LIST TEXT, "extra" JSON TEXT, "home" LINK TEXT, path TEXT, PRIMARY KEY ("code"))
--> CREATE TABLE "leg"("id" TEXT NOT NULL UNIQUE, "trip" TEXT NOT NULL REFERENCES "trip"("code"), "n" INTEGER NOT NULL, "note" TEXT, path TEXT, PRIMARY KEY ("n", "trip"), CONSTRAINT "n_check" CHECK (n > 0))
--> CREATE TABLE "stop"("uuid" TEXT NOT NULL UNIQUE, "id" INTEGER NOT NULL, "name" TEXT NOT NULL UNIQUE, path TEXT, PRIMARY KEY ("id"), CONSTRAINT "stop_check" CHECK (id < 50))
SELECT sql FROM flawed.sqlite_master WHERE name IN ('leg', 'stop');
--> CREATE TABLE "leg"("id" TEXT NOT NULL UNIQUE, "trip" TEXT NOT NULL, "n" INTEGER NOT NULL, "note" TEXT, path TEXT, PRIMARY KEY ("n", "trip"))
--> CREATE TABLE "stop"("uuid" TEXT NOT NULL UNIQUE, "id" INTEGER UNIQUE, "name" TEXT UNIQUE, path TEXT, CONSTRAINT "stop_check" CHECK (id < 50))
SELECT id, name FROM flawed.stop;
--> 1|Bergen
--> |

-- CREATE VIRTUAL TABLE shows the call that works.
CREATE VIRTUAL TABLE film USING datanotes(title TEXT DEFAULT 'x', year INT);
--! call SELECT create_table('film', 'title TEXT DEFAULT ''x'', year INT')
CREATE VIRTUAL TABLE film USING datanotes(title);
--! call SELECT create_table('film', 'title')
CREATE VIRTUAL TABLE film USING datanotes('title');
--! call SELECT create_table('film', 'title')
CREATE VIRTUAL TABLE film USING datanotes;
--! CREATE VIRTUAL TABLE cannot make a vault's table
