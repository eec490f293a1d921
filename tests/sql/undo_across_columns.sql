-- A deleted row comes back under today's columns, with what add_column gave the others meanwhile.
SELECT create_table('task', 'title TEXT, hours TEXT, owner TEXT DEFAULT ''me''');
INSERT INTO task(title, hours) VALUES ('Sand', '2'), ('Paint', '3');
UPDATE task SET owner = NULL;
DELETE FROM task WHERE title = 'Sand';
SELECT rename_column('task', 'hours', 'effort');
SELECT rename_column('task', 'owner', 'who');
SELECT alter_column('task', 'effort', '{"type": "integer"}');
SELECT add_column('task', 'state TEXT NOT NULL DEFAULT ''open''');
SELECT add_column('task', '{"name": "label", "type": "string", "generated": "{title}: {state}"}');
SELECT undo_migration((SELECT migration_id FROM describe_history('task') WHERE operation = 'DELETE'));
SELECT title, effort + 1, who, state, label FROM task;
--> Paint|4||open|Paint: open
--> Sand|3||open|Sand: open
SELECT * FROM check_table;
--. no rows
