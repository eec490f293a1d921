-- note_history gives a row for each change of a note, newest first.
-- vault: allotment
UPDATE list_notes SET body = 'One' || char(10) WHERE path = 'Plants/Rhubarb.md';
UPDATE list_notes SET body = 'One' || char(10) || 'Two' || char(10) WHERE path = 'Plants/Rhubarb.md';
UPDATE list_notes SET path = 'Pie plant.md' WHERE path = 'Plants/Rhubarb.md';
.system rm 'Pie plant.md'
SELECT revision, change, path, old_path, operation, summary, migration_id IS NULL, user_name IS NULL
FROM note_history('Pie plant.md');
--> 5|delete|Pie plant.md||EXTERNAL_EDIT||1|1
--> 4|move|Pie plant.md|Plants/Rhubarb.md|UPDATE|update notes|0|0
--> 3|update|Plants/Rhubarb.md||UPDATE|update notes|0|0
--> 2|update|Plants/Rhubarb.md||UPDATE|update notes|0|0
--> 1|create|Plants/Rhubarb.md||EXTERNAL_EDIT||1|1
SELECT revision, length(old_text), length(text) FROM note_history('pie PLANT.md');
--> 5|8|
--> 4|8|8
--> 3|4|8
--> 2|22|4
--> 1||22
SELECT rtrim(diff, char(10)) FROM note_history WHERE revision = 3;
--> --- a/Plants/Rhubarb.md
--> +++ b/Plants/Rhubarb.md
--> @@ -1 +1,2 @@
-->  One
--> +Two

-- A path that a note has left still finds it, and a condition on the column follows nothing.
SELECT count(*) FROM note_history('Plants/Rhubarb.md');
--> 5
SELECT group_concat(revision) FROM note_history WHERE path = 'Plants/Rhubarb.md';
--> 3,2,1
SELECT * FROM note_history('Never.md');
--. no rows
SELECT * FROM note_history(NULL);
--! path must be text; call it as note_history([path])

-- A new note at the path of a deleted one does not hide it.
SELECT writefile('Pie plant.md', 'New' || char(10));
SELECT revision, change FROM note_history('Pie plant.md') LIMIT 3;
--> 6|create
--> 5|delete
--> 4|move

-- Attachments are no notes, and becoming a row changes none.
SELECT adopt_rows('Plants', 'plant');
SELECT datanotes_revision(), max(revision), count(*) FROM note_history;
--> 7|6|10

SELECT group_concat(revision) FROM note_history WHERE revision > 2 AND revision <= 5;
--> 5,4,3
SELECT group_concat(revision) FROM note_history('Pie plant.md') WHERE revision BETWEEN 3 AND 5;
--> 5,4,3
SELECT group_concat(revision) FROM note_history
WHERE timestamp >= (SELECT timestamp FROM note_history WHERE revision = 4);
--> 6,5,4
SELECT group_concat(revision) FROM note_history
WHERE timestamp = (SELECT replace(timestamp, 'T', ' ') FROM note_history WHERE revision = 4);
--> 4
SELECT count(*) FROM note_history WHERE timestamp < '2000' OR timestamp > '2999-01-01';
--> 0
SELECT h.change FROM list_migrations m JOIN note_history h USING (migration_id) WHERE m.revision = 4;
--> move
SELECT revision FROM note_history WHERE revision IN (2, 4) ORDER BY revision DESC;
--> 4
--> 2
SELECT revision FROM note_history ORDER BY timestamp DESC LIMIT 1;
--> 6
SELECT revision FROM note_history ORDER BY revision LIMIT 1;
--> 1

-- It shows commits only.
BEGIN;
UPDATE list_notes SET path = 'Start.md' WHERE path = 'Home.md';
SELECT revision, change, path FROM note_history('Start.md');
--> 1|create|Home.md
ROLLBACK;

-- With history off, a change is listed and the text that it replaced is not kept.
SELECT configure_database('{"history": false}');
SELECT writefile('Pie plant.md', 'Newer' || char(10));
SELECT datanotes_revision();
--> 9
SELECT writefile('Pie plant.md', 'Newest' || char(10));
SELECT revision, kept FROM note_history('Pie plant.md') WHERE revision IN (3, 10) ORDER BY 1;
--> 3|1
--> 10|0
SELECT diff FROM note_history WHERE revision = 10;
--! the text that 'Pie plant.md' had at that time was not kept
SELECT count(*) FROM list_notes(9);
--> 5
SELECT body FROM list_notes(9) WHERE path = 'Pie plant.md';
--! the text that 'Pie plant.md' had at that time was not kept
SELECT count(*) FROM list_notes(9) WHERE body LIKE '%no such text%';
--! the text that 'Pie plant.md' had at that time was not kept
SELECT count(properties) FROM list_notes(9);
--! the text that 'Pie plant.md' had at that time was not kept
SELECT count(*) FROM list_links(9) WHERE target_path = 'Home.md';
--! the text that 'Pie plant.md' had at that time was not kept
SELECT restore_note('Pie plant.md', 9);
--! the text that 'Pie plant.md' had at that time was not kept
SELECT restore_database(9);
--! 'Pie plant.md': its text of that time was not kept
SELECT undo_migration(10);
--! 'Pie plant.md': its text of that time was not kept
SELECT restore_database(9, '{"skip_conflicts": true}') ->> '$.conflicts[0].path';
--> Pie plant.md
