-- REPLACE acts on an exact match only.
SELECT create_table('code', 'code TEXT PRIMARY KEY, n INT', '{"filename": "{n}"}');
INSERT INTO code VALUES ('aB3x', 1), ('café', 2);
INSERT OR REPLACE INTO code VALUES ('Ab3X', 3);
--! 1.md': its code 'aB3x' matches 'Ab3X' only when case
INSERT OR REPLACE INTO code VALUES (' aB3x', 3);
--! REPLACE needs an exact match
INSERT OR REPLACE INTO code VALUES ('cafe' || char(0x301), 3);
--! REPLACE needs an exact match
UPDATE OR REPLACE code SET code = 'AB3X' WHERE n = 2;
--! REPLACE needs an exact match
INSERT OR REPLACE INTO code(code, n, path) SELECT 'new', 3, upper(path) || '.md' FROM (SELECT replace(path, '.md', '') AS path FROM code WHERE n = 1);
--! its path 'datanotes/main/public/code/1.md' matches
SELECT * FROM code;
--> aB3x|1
--> café|2

-- A row that matches exactly in one key may be respelled in another.
INSERT OR REPLACE INTO code(id, code) SELECT id, 'AB3X' FROM code WHERE n = 1;
INSERT OR REPLACE INTO code VALUES ('AB3X', 4);
SELECT * FROM code;
--> café|2
--> AB3X|4

-- Two names that make one file name are two names.
SELECT create_table('page',
  '[{"name": "name", "type": "string", "identity": "filename", "unique": true},
    {"name": "n", "type": "integer"}]');
INSERT INTO page VALUES ('a/b', 1);
INSERT OR REPLACE INTO page VALUES ('a:b', 2);
--! name must be unique (ignoring case and outer spaces), but 'a-b' is also in
INSERT OR REPLACE INTO page VALUES ('A-B', 2);
--! REPLACE needs an exact match
INSERT OR REPLACE INTO page VALUES ('a-b', 3);
SELECT * FROM page;
--> a-b|3

-- COLLATE BINARY makes a key exact, on the column or in a key of the table.
SELECT create_table('link', 'name TEXT COLLATE BINARY PRIMARY KEY, n INT, k TEXT, UNIQUE (K COLLATE binary)');
INSERT INTO link VALUES ('aB3x', 1, 'k'), ('Ab3X', 2, 'K'), ('aB3x ', 3, NULL);
INSERT OR REPLACE INTO link(name, n) VALUES ('Ab3X', 4), ('AB3X', 5);
SELECT '[' || name || ']', n FROM link ORDER BY n;
--> [aB3x]|1
--> [aB3x ]|3
--> [Ab3X]|4
--> [AB3X]|5
SELECT n FROM link WHERE name = 'Ab3X';
--> 4
INSERT INTO link(name) VALUES ('Ab3X');
--! name must be unique, but 'Ab3X' is also in
UPDATE link SET k = 'K' WHERE n = 1;
--! k must be unique, but 'K' is also in
SELECT * FROM check_table('link');
--. no rows
SELECT alter_column('link', 'name', '{"exact": null}');
--! must be unique (ignoring case and outer spaces)
SELECT alter_column('code', 'code', '{"exact": true}');
INSERT OR REPLACE INTO code VALUES ('ab3x', 5);
SELECT count(*) FROM code;
--> 3
