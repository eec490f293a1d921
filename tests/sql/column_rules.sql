-- vault: workshop
SELECT count(*) FROM check_table();
--> 0

-- required, unique, and types
INSERT INTO project(state) VALUES ('open');
--! title is required
UPDATE project SET title = '' WHERE title = 'Table';
--! title is required
INSERT INTO project(title) VALUES ('  BENCH');
--! title must be unique
--! project/Bench.md
INSERT INTO project(title, state) VALUES ('Chair', 'lost');
--! state: 
UPDATE job SET hours = '1,5';
--! Cut legs.md': hours: 

-- min, max and step
UPDATE job SET hours = 0.25;
--! below its min
UPDATE job SET hours = 8.25;
--! above its max
UPDATE job SET hours = 1.6;
--! off its step
UPDATE job SET hours = 8;

-- default, identity, timezone
INSERT INTO project(title) VALUES ('Chair');
SELECT state, length(id) FROM project WHERE rowid = last_insert_rowid();
--> open|36
INSERT INTO job(title, starts) VALUES ('Sweep', '2031-07-01 08:30');
SELECT day = substr(created, 1, 10), abs(unixepoch(created) - unixepoch()) < 3600, starts
FROM job WHERE title = 'Sweep';
--> 1|1|2031-07-01T08:30:00+02:00
UPDATE job SET created = '2020-01-01T00:00' WHERE title = 'Sweep';
--! created is an identity
INSERT INTO job(title, created) VALUES ('Oil', '2020-01-01T00:00');
--! created is an identity
UPDATE job SET id = 'mine' WHERE title = 'Sweep';
--! id is an identity
INSERT INTO wood(id, name) VALUES ('mine', 'elm');
INSERT INTO wood(id, name) VALUES ('mine', 'yew');
--! id must be unique

-- generated
SELECT label FROM job ORDER BY 1;
--> Cut legs (Bench)
--> Sweep
UPDATE job SET label = 'Other' WHERE title = 'Sweep';
--! label is generated
INSERT INTO job(title, label) VALUES ('Oil', 'Wax');
--! label is generated
UPDATE job SET title = 'Mop', label = 'Mop' WHERE title = 'Sweep';
UPDATE project SET title = 'Settle' WHERE title = 'Bench';
SELECT label FROM job ORDER BY 1;
--> Cut legs (Settle)
--> Mop

-- ref and ref_where
UPDATE job SET project = '[[Sofa]]' WHERE title = 'Mop';
--! project links to [[Sofa]], which does not exist
UPDATE job SET project = '[[oak]]' WHERE title = 'Mop';
--! link to a row of project
UPDATE job SET project = '[[Stool]]' WHERE title = 'Mop';
--! ref_where {"state":"open"}
UPDATE project SET state = 'closed' WHERE title = 'Settle';
--! Cut legs.md': project links to [[Settle]], which breaks its ref_where

-- inverse, from either side
UPDATE job SET project = '[[Settle]]' WHERE title = 'Mop';
SELECT jobs FROM project WHERE title = 'Settle';
--> ["[[Cut legs]]","[[Mop]]"]
UPDATE project SET jobs = '["[[Cut legs]]"]' WHERE title = 'Table';
SELECT title, jobs FROM project WHERE jobs IS NOT NULL;
--> Settle|["[[Mop]]"]
--> Table|["[[Cut legs]]"]
UPDATE project SET jobs = NULL WHERE title = 'Settle';
SELECT label, project FROM job ORDER BY 1;
--> Cut legs (Table)|[[Table]]
--> Mop|
UPDATE project SET jobs = '[[Mop]]' WHERE title = 'Stool';
--! ref_where

-- vocabulary
UPDATE project SET woods = '["oak", "Ash"]' WHERE title = 'Chair';
--! woods has 'Ash', which is not in its vocabulary
UPDATE wood SET name = 'Oak' WHERE name = 'oak';
--! Settle.md': woods has 'oak'
DELETE FROM wood WHERE name = 'oak';
--! Settle.md': woods has 'oak'
DELETE FROM wood WHERE name = 'ash';

-- acyclic
UPDATE project SET needs = '[[Table]]' WHERE title = 'Chair';
UPDATE project SET needs = '["[[Stool]]", "[[Chair]]"]' WHERE title = 'Settle';
--! needs leads back to this row
UPDATE project SET needs = '[[Stool]]' WHERE title = 'Stool';
--! needs leads back to this row

-- hierarchy and ref_by
INSERT INTO area VALUES ('Rack', 'shelf', '[[Yard]]');
--! ref_by
INSERT INTO area VALUES ('Rack', 'shelf', NULL);
--! ref_by
INSERT INTO area VALUES ('Barn', 'site', '[[Yard]]');
--! ref_by
INSERT INTO area VALUES ('Rack', 'shelf', '[[Shed]]');
UPDATE area SET level = 'site', parent = NULL WHERE name = 'Shed';
--! Rack.md': parent breaks its ref_by
UPDATE area SET level = NULL, parent = '[[Rack]]' WHERE name = 'Yard';
--! parent leads back to this row

-- identity: filename
INSERT INTO area VALUES ('yard', 'site', NULL);
--! name must be unique
UPDATE area SET name = 'Hut' WHERE name = 'Shed';
SELECT path, properties ->> 'name', parent FROM area;
--> datanotes/main/public/area/Hut.md|Hut|[[Yard]]
--> datanotes/main/public/area/Rack.md|Rack|[[Hut]]
--> datanotes/main/public/area/Yard.md|Yard|

-- partition: the note goes to its month, and stays while that is the same.
UPDATE job SET day = '2031-03-20' WHERE title = 'Cut legs';
UPDATE job SET day = '2031-04-01' WHERE title = 'Mop';
SELECT path FROM job;
--> datanotes/main/public/job/2031-03/Cut legs.md
--> datanotes/main/public/job/2031-04/Mop.md

SELECT count(*) FROM check_table();
--> 0
