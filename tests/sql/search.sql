-- What a search covers, how it ranks, and how it joins.
SELECT create_table('plant', 'title TEXT NOT NULL, soil TEXT, friends TEXT[]');
INSERT INTO plant(title, soil, friends, body) VALUES
  ('Moss', 'damp', '["dry stone", "wall fern"]', 'It grows in the shade of a long north wall, and asks for nothing.'),
  ('Fern', 'damp', NULL, '# Moss' || char(10) || 'Keep it in shade.'),
  ('Ivy', 'any', NULL, 'Moss' || char(10) || 'Keep it in shade.'),
  ('Sage', 'dry', NULL, 'Full sun.' || char(10) || 'No shade.' || char(10) || 'Sun, never shade.');

-- A name counts for more than a heading, and that for more than prose.
SELECT name, table_name FROM search_notes('moss');
--> Moss|main.public.plant
--> Fern|main.public.plant
--> Ivy|main.public.plant

-- Values are covered, but not keys, and no phrase runs from one value into the next.
SELECT name FROM search_notes('"dry stone" "wall fern"');
--> Moss
SELECT name FROM search_notes('soil OR friends OR "stone wall"');
--. no rows

-- A row is found by its table's own name, and not by the default catalog and schema.
SELECT name FROM search_notes('main OR public');
--. no rows
SELECT line, snippet FROM search_notes('plant -damp -dry');
--> 2|plant
INSERT INTO list_notes(path, properties) VALUES ('Query', '{"reads": "main.public.orders"}');
SELECT name FROM search_notes('main public');
--> Query
DELETE FROM list_notes WHERE name = 'Query';

-- OR parts whole lists of words, and a side may only leave out.
SELECT name FROM search_notes('keep -fern OR sun') ORDER BY name;
--> Ivy
--> Sage
SELECT name, score, line, snippet FROM search_notes('-damp -"full su"*');
--> Ivy|0.0||Ivy

-- The line is the first with the most of the words, and a phrase may run over its end.
SELECT snippet FROM search_notes('shade sun');
--> Sun, never shade.
SELECT snippet FROM search_notes('"sun no"');
--> Full sun. No shade.

SELECT title, s.score > 0 FROM plant LEFT JOIN search_notes('keep') s USING (path) ORDER BY title;
--> Fern|1
--> Ivy|1
--> Moss|
--> Sage|
SELECT title, (SELECT count(*) FROM search_notes(title)) FROM plant ORDER BY title;
--> Fern|2
--> Ivy|1
--> Moss|3
--> Sage|1
SELECT name FROM search_notes('damp') WHERE path IN (SELECT path FROM plant WHERE title < 'J');
--> Fern

-- A write may choose its rows by a search that it changes.
UPDATE plant SET soil = 'wet' WHERE path IN (SELECT path FROM search_notes('damp'));
SELECT count(*) FROM search_notes('wet -damp');
--> 2

SELECT * FROM search_notes;
--! wrong number of arguments; call it as search_notes(query)
