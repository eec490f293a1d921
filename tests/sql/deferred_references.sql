-- A deferred reference is judged at the commit, so rows may come in any order.
SELECT create_table('staff', 'id INTEGER PRIMARY KEY, name TEXT,
  boss INT REFERENCES staff(id) DEFERRABLE INITIALLY DEFERRED');
INSERT INTO staff VALUES (1, 'clerk', 2), (2, 'chief', NULL);
INSERT INTO staff VALUES (3, 'stray', 9);
--! boss has 9, which is the id of no row of staff
SELECT create_table('desk', 'title TEXT, owner INT, spare INT REFERENCES staff DEFERRABLE,
  guest LINK REFERENCES staff DEFERRABLE INITIALLY DEFERRED,
  FOREIGN KEY (owner) REFERENCES staff (id) DEFERRABLE INITIALLY DEFERRED');
BEGIN;
INSERT INTO desk VALUES ('window', 3, NULL, '[[cook]]');
INSERT INTO desk(title, spare) VALUES ('door', 3);
--! spare has 3, which is the id of no row of staff
INSERT INTO staff VALUES (3, 'cook', 2);
COMMIT;
BEGIN;
UPDATE staff SET id = 4 WHERE id = 3;
UPDATE desk SET owner = 4;
COMMIT;
BEGIN;
UPDATE desk SET owner = 9;
SELECT rename_column('desk', 'owner', 'holder');
COMMIT;
--! holder has 9, which is the id of no row of staff
UPDATE desk SET guest = '[[nobody]]';
--! guest links to [[nobody]], which does not exist
SELECT title, owner, guest FROM desk;
--> window|4|[[cook]]
SELECT id, boss FROM staff ORDER BY id;
--> 1|2
--> 2|
--> 4|2
