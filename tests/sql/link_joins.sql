-- A title that no file name can spell still joins, and is taken for a link.
SELECT create_table('firm', 'name TEXT NOT NULL UNIQUE, code INT UNIQUE');
SELECT create_table('deal', 'title TEXT NOT NULL, firm LINK REFERENCES firm, rivals LIST<LINK>');
INSERT INTO firm VALUES ('Acme Inc.', 7), ('A/B: Tests', 8);
INSERT INTO deal VALUES ('One', 'Acme Inc.', NULL), ('Two', 8, '["acme inc.", "[[One]]"]');
SELECT title, firm, rivals FROM deal;
--> One|[[Acme Inc]]|
--> Two|[[A-B- Tests]]|["[[Acme Inc]]","[[One]]"]
SELECT title, firm.name FROM deal JOIN firm ON firm.path = link_path(deal.firm, deal.path);
--> One|Acme Inc.
--> Two|A/B: Tests
SELECT link_path(rivals) FROM deal;
--! is a list; give each of its links, as the `value` of json_each
SELECT name FROM deal, json_each(rivals) r JOIN firm ON firm.path = link_path(r.value, deal.path);
--> Acme Inc.
UPDATE deal SET firm = (SELECT id FROM firm WHERE code = 7) WHERE title = 'Two';
SELECT firm FROM deal WHERE title = 'Two';
--> [[Acme Inc]]
UPDATE deal SET firm = 'Nobody';
--! or give the title or key of a row of firm

-- A new row does not take its own link.
INSERT INTO deal VALUES ('Acme Inc.', 'Acme Inc.', 'Acme Inc.');
SELECT firm, rivals FROM deal WHERE title = 'Acme Inc.';
--> [[datanotes/main/public/firm/Acme Inc]]|["[[datanotes/main/public/firm/Acme Inc]]"]
UPDATE deal SET rivals = 'Acme Inc.';
--! give link_to(path) of the one that you mean

-- Every note has the link that names it, and a link is read as its note and column read it.
SELECT count(*), sum(link_path(link_to(path), path) = path) FROM list_notes;
--> 5|5
SELECT writefile('datanotes/main/public/deal/Three.md',
  '---' || char(10) || 'firm: "[[Acme Inc]]"' || char(10) || '---' || char(10));
SELECT link_path(firm, path), link_path(firm) FROM deal WHERE title IS NULL;
--> datanotes/main/public/firm/Acme Inc.md|datanotes/main/public/deal/Acme Inc.md
SELECT link_path('[[one#Terms|it]]'), link_path('[it](../deal/One.md)', 'datanotes/main/public/firm/x.md');
--> datanotes/main/public/deal/One.md|datanotes/main/public/deal/One.md
SELECT quote(link_path('[[Nowhere]]')), quote(link_path(NULL)), quote(link_to(NULL)), link_to('New/Idea.md');
--> NULL|NULL|NULL|[[New/Idea]]
SELECT link_to('C# notes.md');
--! no link could name 'C# notes.md'

-- A note needs no table to be named, but the name must be its alone.
SELECT writefile('Boss Ltd.md', ''), writefile('Idea.md', ''), writefile('datanotes/Idea.md', '');
UPDATE deal SET rivals = '["Boss Ltd.", "datanotes/Idea"]' WHERE title = 'One';
SELECT rivals FROM deal WHERE title = 'One';
--> ["[[Boss Ltd]]","[[datanotes/Idea]]"]
UPDATE deal SET rivals = 'Idea' WHERE title = 'One';
--! give link_to(path) of the one that you mean

-- A link may wait for its note, and outlive it, but not leave its table.
INSERT INTO deal VALUES ('Four', '[[Later]]', NULL);
--! links to [[Later]], which does not exist
SELECT alter_column('deal', 'firm', '{"must_exist": false}');
INSERT INTO deal VALUES ('Four', '[[Later]]', NULL);
INSERT INTO firm VALUES ('Later', 9);
SELECT link_path(firm, path) FROM deal WHERE title = 'Four';
--> datanotes/main/public/firm/Later.md
DELETE FROM firm WHERE code = 9;
SELECT quote(link_path(firm, path)) FROM deal WHERE title = 'Four';
--> NULL
UPDATE deal SET firm = '[[One]]' WHERE title = 'Four';
--! outside its ref table; link to a row of firm
SELECT alter_column('deal', 'firm', '{"must_exist": true}');
--! links to [[Later]], which is archived
SELECT alter_column('deal', 'title', '{"must_exist": false}');
--! cannot have 'must_exist', which is for links
