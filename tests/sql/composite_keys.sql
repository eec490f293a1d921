-- No two rows have the same values in all the columns of a key.
SELECT create_table('seat', 'hall TEXT, n INT, code TEXT COLLATE BINARY, guest TEXT,
  PRIMARY KEY (hall, n), CONSTRAINT one_each UNIQUE (guest, code)', '{"filename": "{hall} {n}"}');
SELECT name, type, definition FROM describe_table('seat') WHERE kind = 'constraint';
--> primary|primary key|["hall","n"]
--> one_each|unique|["guest","code"]
INSERT INTO seat VALUES ('A', 1, 'x', 'Ada'), ('A', 2, 'X', 'Ada'), ('B', 1, 'x', NULL), ('B', 2, 'x', NULL);
INSERT INTO seat(hall, n) VALUES ('A', 1);
--! (hall, n) must be unique, but ('A', 1) is also in 'datanotes/main/public/seat/A 1.md'
INSERT INTO seat(hall, n) VALUES ('a ', 1);
--! must be unique (ignoring case and outer spaces)
INSERT INTO seat(hall) VALUES ('C');
--! n is required; give it a value
UPDATE seat SET guest = 'Bo' WHERE hall = 'B';
--! (guest, code) must be unique, but ('Bo', 'x') is also in

-- Conflict clauses see them.
INSERT OR IGNORE INTO seat(hall, n) VALUES ('A', 1), ('C', 1);
REPLACE INTO seat(hall, n, guest) VALUES ('C', 1, 'Cy');
REPLACE INTO seat(hall, n, guest) VALUES ('c', 1, 'Di');
--! REPLACE needs an exact match
UPDATE OR REPLACE seat SET n = 1 WHERE hall = 'A' AND n = 2;
SELECT * FROM seat;
--> A|1|X|Ada
--> B|1|x|
--> B|2|x|
--> C|1||Cy

-- A copy made by hand gives both notes a problem, which refuses only writes to the key.
SELECT writefile('datanotes/main/public/seat/Copy.md', '---' || char(10) || 'hall: B' || char(10) || 'n: 2' || char(10) || '---');
SELECT link_name(path), code, name FROM check_table;
--> B 2|unique|hall
--> Copy|unique|hall
SELECT problems FROM list_tables;
--> 2
SELECT DISTINCT hall FROM seat WHERE hall = 'B' AND n = 2;
--> B
SELECT rename_column('seat', 'hall', 'room');
UPDATE seat SET guest = 'Eve' WHERE link_name(path) = 'Copy';
UPDATE seat SET n = 1 WHERE guest = 'Eve';
--! (room, n) must be unique
UPDATE seat SET n = 3 WHERE guest = 'Eve';
SELECT problems FROM list_tables;
--> 0

-- A key is added and dropped as a CHECK is.
SELECT add_constraint('seat', 'coded', 'UNIQUE (room, code)');
--! (room, code) must be unique, but ('B', 'x') is also in
SELECT add_constraint('seat', 'coded', 'UNIQUE (room, code)', '{"validate": false}');
SELECT count(*) FROM check_table;
--> 2
SELECT add_constraint('seat', 'c', 'UNIQUE (room, floor)');
--! the key 'c' cannot have 'floor'
SELECT add_constraint('seat', 'c', 'UNIQUE (lower(room))');
--! a key is a list of columns
SELECT add_constraint('seat', 'c', 'PRIMARY KEY (n)');
--! already has a key named primary
SELECT drop_column('seat', 'code');
--! is needed by the key coded of main.public.seat and the key one_each
SELECT drop_constraint('seat', 'coded');
SELECT drop_constraint('seat', 'one_each');
SELECT drop_column('seat', 'code');
SELECT add_constraint('seat', 'once', 'UNIQUE (guest)');
UPDATE seat SET guest = 'Cy' WHERE guest = 'Eve';
--! guest must be unique (ignoring
