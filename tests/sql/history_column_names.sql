-- In table_changes and row_history, as in the table, a user's column wins a name and keeps its type.
-- Ours gains an underscore.
SELECT create_table('plain', 'title TEXT');
SELECT create_table('seat', 'id INT, "row" INT, path TEXT, _path TEXT, valid_from DATE, from_version INT');
INSERT INTO plain VALUES ('one');
INSERT INTO seat VALUES (10, 12, 'left', 'inner', '2031-04-09', 77), (9, 3, 'right', NULL, NULL, 1);

SELECT id, row, path, _path, __path, _row ->> 'row', length(_id) FROM table_changes('seat', 1) WHERE row > 9;
--> 10|12|left|inner|datanotes/main/public/seat/10.md|12|36
SELECT id FROM row_history('seat') ORDER BY id;
--> 9
--> 10
SELECT id, valid_from, _valid_from > '2025', _from_version FROM row_history('seat') WHERE from_version = 77;
--> 10|2031-04-09|1|1

-- Another table still has ours under the plain names.
SELECT path, row ->> 'title', length(id), from_version FROM row_history('plain') WHERE from_version = 1;
--> datanotes/main/public/plain/one.md|one|36|1

-- So it stays once the table is dropped.
SELECT drop_table('seat');
SELECT path, __path FROM table_changes('seat', 2) WHERE row > 9;
--> left|datanotes/main/public/seat/10.md

-- As in SQLite, a table hides a function of its name, until it is renamed.
SELECT create_table('row_history', 'title TEXT');
INSERT INTO row_history VALUES ('mine');
SELECT * FROM row_history;
--> mine
SELECT alter_table('row_history', '{"name": "past"}');
SELECT title FROM row_history('past') WHERE to_version IS NULL;
--> mine

-- A table's datetimes and ordered enums compare here as they do in the table.
SELECT create_table('task', '[{"name": "title", "type": "string"}, {"name": "due", "type": "datetime"}, {"name": "urgency", "type": "enum", "values": ["low", "high"], "ordered": true}]');
INSERT INTO task VALUES ('east', '2030-01-01T12:00+09:00', 'high'), ('west', '2030-01-01T06:00Z', 'low');
SELECT title FROM row_history('task') WHERE due < '2030-01-01T05:00Z';
--> east
SELECT title FROM table_changes('task', 0) ORDER BY urgency;
--> west
--> east
SELECT title FROM row_history('task') WHERE _valid_from = strftime('%Y-%m-%d %H:%M:%f', valid_from) AND urgency > 'low';
--> east
