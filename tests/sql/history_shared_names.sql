-- Where tables give one name different types, table_changes and row_history answer as the table
-- does, or show the form that will.
SELECT create_table('a', '[{"name": "n", "type": "integer"}, {"name": "day", "type": "integer"}, {"name": "id", "type": "integer"}, {"name": "at", "type": "string"}, {"name": "size", "type": "enum", "values": ["small", "large"], "ordered": true}]');
SELECT create_table('b', 'n TEXT, day DATE, at DATETIME, size TEXT');
INSERT INTO a VALUES (4, 1, 1, 'x', 'large'), (10, 2, 2, 'y', 'small');
INSERT INTO b VALUES ('four', '2031-04-09', '2031-04-09T12:00+02:00', 'small'), ('004', NULL, NULL, 'large');

-- Numbers.
SELECT n FROM table_changes('a', 1) WHERE n = '4';
--> 4
SELECT n FROM row_history('a') WHERE n > '5' OR id IN ('1') ORDER BY n;
--> 4
--> 10

-- Texts.
SELECT n, day, at FROM row_history('b') ORDER BY size;
--> 004||
--> four|2031-04-09|2031-04-09T12:00:00+02:00
SELECT count(*) FROM b WHERE id IN (SELECT id FROM table_changes('b', 1) ORDER BY id);
--> 2
SELECT size FROM row_history('b') WHERE day = '2031-04-09' AND length(n) = 4;
--> small
SELECT size FROM row_history('b') WHERE n = 4;
--! the name 'n' has another type elsewhere, so this statement would not treat it as b does
CREATE TABLE copy AS SELECT n FROM row_history('b');
--! CAST(_row ->> '$."n"' AS TEXT)
SELECT size FROM row_history('b') WHERE CAST(_row ->> '$."n"' AS TEXT) = '004';
--> large
SELECT size FROM row_history('b') WHERE day < '2032';
--! the name 'day' has another type

-- Datetimes and ordered enums.
SELECT size FROM row_history('b') WHERE at = '2031-04-09T10:00Z';
--! CAST(_row ->> '$."at"' AS TEXT) COLLATE datanotes_instant
SELECT size FROM row_history('b') WHERE CAST(_row ->> '$."at"' AS TEXT) COLLATE datanotes_instant = '2031-04-09T10:00Z';
--> small
SELECT n, size FROM table_changes('a', 1) WHERE size = 'small';
--> 10|small
SELECT n FROM table_changes('a', 1) ORDER BY size;
--! AS TEXT) COLLATE datanotes_enum_
SELECT n, size FROM table_changes('a', 1) ORDER BY 2 DESC;
--! the name 'size' has another type
SELECT max(s) FROM (SELECT size AS s FROM row_history('a'));
--! the name 'size' has another type
CREATE TEMP VIEW big AS SELECT n FROM row_history('a') WHERE size > 'small';
SELECT * FROM big;
--! the name 'size' has another type

-- A dropped table keeps its types.
SELECT drop_table('a');
SELECT n FROM table_changes('a', 1, 1) WHERE n = 4;
--! CAST(_row ->> '$."n"' AS INTEGER)
SELECT n FROM table_changes('a', 1, 1) WHERE CAST(_row ->> '$."n"' AS INTEGER) = '4';
--> 4
