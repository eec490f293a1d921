-- The first table writes a metastore with an id and history on.
SELECT r ->> 'ok', r ->> 'op', r ->> 'planned_texts', r ->> 'commits'
FROM (SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, status TEXT DEFAULT ''to watch'',
  rating INT COMMENT ''From 1 to 5'', price DECIMAL(6, 2) NOT NULL DEFAULT -1.5e-1 COMMENT ''It''''s in euros'',
  seen BOOLEAN DEFAULT false', '{"description": "Films"}') AS r LIMIT 1);
--> 1|create_table|["datanotes/metastore.yaml"]|[{"table":"main.public.film","version":0,"operation":"CREATE TABLE"}]
SELECT readfile('datanotes/metastore.yaml') || '' GLOB '#*id: ????????-????-7???-*config:*  history: true*';
--> 1
SELECT name, definition FROM describe_table('film') WHERE name != 'id';
--> title|{"name":"title","type":"string","required":true,"unique":true}
--> status|{"name":"status","type":"string","default":"to watch"}
--> rating|{"name":"rating","type":"integer","description":"From 1 to 5"}
--> price|{"name":"price","type":"number","required":true,"default":-0.15,"description":"It's in euros"}
--> seen|{"name":"seen","type":"boolean","default":false}
--> folder|datanotes/main/public/film
--> filename|{title}
--> archive|datanotes/main/public/film/_archive
--> history|true
--> description|Films
INSERT INTO film(title) VALUES ('Nosferatu');
SELECT *, path, length(id) FROM film;
--> Nosferatu|to watch||-0.15|0|datanotes/main/public/film/Nosferatu.md|36
SELECT * FROM list_tables;
--> main.public.film|film|1|1|1|0|Films
SELECT operation_parameters ->> 'summary' FROM describe_history('film') WHERE version = 0;
--> create table main.public.film

-- The type names of SQLite, Spark, Postgres and MySQL, and our own.
SELECT create_table('kinds', '(a, b VARCHAR(20), c CHARACTER VARYING(9), d STRING, e BIGINT, f UNSIGNED BIG INT,
  g DOUBLE PRECISION, h NUMERIC(10, 2), i BOOL, j DATE, k TIMESTAMP(3) WITH TIME ZONE, l DATETIME, m TIME,
  n LINK, o JSONB, p MAP<STRING, ARRAY<INT>>, q LIST, r ARRAY<INT>, s TEXT[], t LINK LIST, u ARRAY<ARRAY<INT>>,
  v ENUM(''Low'', ''it''''s high''), -- a comment, with a comma
  "first name" text, [order] int, comment TEXT)');
SELECT group_concat(name || ':' || type || coalesce('<' || (definition ->> 'items') || '>', '')
  || coalesce(definition ->> 'values', ''), ' ') FROM describe_table('kinds') WHERE kind = 'column';
--> id:string a:string b:string c:string d:string e:integer f:integer g:number h:number i:boolean j:date k:datetime l:datetime m:string n:link o:json p:json q:list<string> r:list<integer> s:list<string> t:list<link> u:list<json> v:enum["Low","it's high"] first name:string order:integer comment:string

-- A default that reads the clock, on text too.
SELECT create_table('clock', 'a TEXT DEFAULT CURRENT_TIMESTAMP, b DATE DEFAULT CURRENT_DATE,
  c TIMESTAMPTZ DEFAULT now(), d TEXT DEFAULT (date(''now'')), e DATE DEFAULT CURRENT_TIMESTAMP,
  f TEXT DEFAULT ''now'', g INT DEFAULT NULL, h LIST DEFAULT ''["x"]''');
SELECT name, type, definition ->> 'default' FROM describe_table('clock') WHERE length(name) = 1;
--> a|datetime|{now}
--> b|date|{today}
--> c|datetime|{now}
--> d|date|{today}
--> e|date|{today}
--> f|string|now
--> g|integer|
--> h|list|["x"]
INSERT INTO clock DEFAULT VALUES;
SELECT abs(julianday(a) - julianday('now')) < 0.01, b = date(a), path LIKE '%/' || id || '.md' FROM clock;
--> 1|1|1

-- Keys and references, on a column or after them all.
SELECT create_table('genre', 'name TEXT, parent REFERENCES genre, code INT, PRIMARY KEY (name), CONSTRAINT one UNIQUE (code)');
SELECT create_table('diary.classics.entry', 'title TEXT, genre LINK REFERENCES genre ON UPDATE CASCADE,
  films LIST, word TEXT REFERENCES genre(name), FOREIGN KEY (films) REFERENCES film(id)');
SELECT definition FROM describe_table('genre') WHERE kind = 'column' AND name != 'id'
UNION ALL SELECT definition FROM describe_table('entry') WHERE kind = 'column' AND name != 'id';
--> {"name":"name","type":"string","required":true,"unique":true}
--> {"name":"parent","type":"link","ref":"self"}
--> {"name":"code","type":"integer","unique":true}
--> {"name":"title","type":"string"}
--> {"name":"genre","type":"link","ref":"main.public.genre"}
--> {"name":"films","type":"list","items":"link","ref":"main.public.film"}
--> {"name":"word","type":"string","vocabulary":"main.public.genre"}
INSERT INTO "diary.classics.entry"(title, films) VALUES ('Monday', '[[Nosferatu]]');
SELECT path FROM entry;
--> datanotes/diary/classics/entry/Monday.md

-- The user's own id wins, and the row keeps a UUID.
SELECT create_table('ticket', 'id INTEGER PRIMARY KEY, version TEXT');
INSERT INTO ticket VALUES (7, 'beta');
SELECT *, length(_id), _version, path FROM ticket;
--> 7|beta|36|1|datanotes/main/public/ticket/7.md
INSERT INTO ticket VALUES (7, 'again');
--! id must be unique, but 7 is also in

-- Columns as JSON, and the options.
SELECT create_table('day', '[{"name": "on", "type": "date", "required": true},
  {"name": "label", "type": "string", "generated": "Day {on:DD}"}]',
  '{"folder": "./Journal/", "filename": "{on:MM-DD}", "partition": "{on:YYYY}", "exclude": "Journal/templates", "history": false}');
INSERT INTO day("on") VALUES ('2026-10-03');
SELECT label, path, version FROM day;
--> Day 03|Journal/2026/10-03.md|
SELECT version, history FROM list_tables WHERE sql_name = 'day';
--> |0

-- A dry run, and a rolled back transaction, leave no table.
SELECT create_table('ghost', 'a', '{"dry_run": true}') ->> 'planned_texts';
--> ["datanotes/metastore.yaml"]
BEGIN;
SELECT create_table('ghost', 'a');
INSERT INTO ghost VALUES ('boo');
SELECT a FROM ghost;
--> boo
ROLLBACK;
SELECT * FROM list_tables WHERE sql_name = 'ghost';
--. no rows
SELECT * FROM check_table;
--. no rows
