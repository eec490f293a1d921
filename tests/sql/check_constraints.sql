-- A CHECK is enforced on every write, from when it is added until it is dropped.
SELECT create_table('film', 'title TEXT NOT NULL, year INT, minutes INT, status TEXT, rating INT');
INSERT INTO film(title, status) VALUES ('Nosferatu', 'watched'), ('Sunrise', 'watched');
SELECT add_constraint('film', 'rated_when_watched',
  '{"or": [{"status": {"ne": "watched"}}, {"rating": {"exists": true}}]}');
--! film/Nosferatu.md', 'datanotes/main/public/film/Sunrise.md': violates CHECK rated_when_watched
UPDATE film SET rating = 4;
SELECT add_constraint('film', 'rated_when_watched',
  '{"or": [{"status": {"ne": "watched"}}, {"rating": {"exists": true}}]}') ->> '$.commits[0].operation';
--> ADD CONSTRAINT
-- A top-level condition passes on an empty value.
SELECT add_constraint('film', 'at_most_three_hours', '{"minutes": {"lte": 180}}') ->> 'ok';
--> 1
INSERT INTO film VALUES ('His Girl Friday', 1940, 92, 'watched', NULL);
--! nothing was written
--! datanotes/main/public/film/His Girl Friday.md
--! violates CHECK rated_when_watched: {"or":[{"status":{"ne":"watched"}},{"rating":{"exists":true}}]}
INSERT INTO film VALUES ('His Girl Friday', 1940, 92, 'watched', 5);
SELECT datanotes_last_commit() ->> 'planned_creates';
--> ["datanotes/main/public/film/His Girl Friday.md"]
UPDATE film SET minutes = 330 WHERE title = 'Sunrise';
--! violates CHECK at_most_three_hours: {"minutes":{"lte":180}}
SELECT drop_constraint('film', 'at_most_three_hours') ->> '$.commits[0].operation';
--> DROP CONSTRAINT
UPDATE film SET minutes = 330 WHERE title = 'Sunrise';

-- A rule follows links.
SELECT create_table('genre', '[{"name": "name", "type": "string", "required": true},
  {"name": "kind", "type": "enum", "values": ["cinema", "era", "genre"]},
  {"name": "parent", "type": "link", "ref": "self"}]');
INSERT INTO genre VALUES ('Cinema', 'cinema', NULL);
INSERT INTO genre VALUES ('Sound film', 'era', '[[Cinema]]');
INSERT INTO genre VALUES ('Screwball comedy', 'genre', '[[Sound film]]');
SELECT add_constraint('genre', 'parent_by_level', '{"or": [
  {"kind": "cinema", "parent": {"exists": false}},
  {"kind": "era", "parent.kind": "cinema"},
  {"kind": "genre", "parent.kind": "era"}]}') ->> 'commits';
--> [{"table":"main.public.genre","version":4,"operation":"ADD CONSTRAINT"}]
INSERT INTO genre VALUES ('Horror', 'genre', '[[Cinema]]');
--! genre/Horror.md': violates CHECK parent_by_level: {"or":[{"kind":"cinema","parent":{"exists":false}},{"kind":"era","parent.kind":"cinema"},{"kind":"genre","parent.kind":"era"}]}
-- The refusal names the row that breaks, and the row that was written.
UPDATE genre SET kind = 'cinema', parent = NULL WHERE name = 'Sound film';
--! genre/Screwball comedy.md': violates CHECK parent_by_level
--! after this change to [[Sound film]]
-- Each step of a transaction is checked against the earlier ones.
BEGIN;
SELECT datanotes_set_summary('add the silent era and slapstick comedy');
INSERT INTO genre VALUES ('Slapstick comedy', 'genre', '[[Silent cinema]]');
--! parent links to [[Silent cinema]], which does not exist
INSERT INTO genre VALUES ('Silent cinema', 'era', '[[Cinema]]');
INSERT INTO genre VALUES ('Slapstick comedy', 'genre', '[[Silent cinema]]');
COMMIT;
SELECT * FROM genre ORDER BY name;
--> Cinema|cinema|
--> Screwball comedy|genre|[[Sound film]]
--> Silent cinema|era|[[Cinema]]
--> Slapstick comedy|genre|[[Silent cinema]]
--> Sound film|era|[[Cinema]]
-- A rename keeps the rule true, since the links follow.
UPDATE genre SET name = 'Silent film' WHERE name = 'Silent cinema';
SELECT datanotes_last_commit() ->> '$.planned_moves[0].to';
--> datanotes/main/public/genre/Silent film.md
SELECT g.name, g.parent FROM genre g JOIN genre p ON p.name = link_name(g.parent)
WHERE p.kind = 'era' ORDER BY 1;
--> Screwball comedy|[[Sound film]]
--> Slapstick comedy|[[Silent film]]

-- A change is seen at any depth, across tables, and through each link of a list.
SELECT add_column('film', '{"name": "genres", "type": "list", "items": "link", "ref": "genre"}');
SELECT add_constraint('film', 'not_lost', '{"genres.parent.name": {"ne": "Lost film"}}');
UPDATE film SET genres = '["[[Screwball comedy]]", "[[Slapstick comedy]]"]' WHERE title = 'Sunrise';
UPDATE genre SET name = 'Lost film' WHERE name = 'Silent film';
--! film/Sunrise.md': violates CHECK not_lost
--! genre/Silent film.md
-- Only an empty first link is passed over.
UPDATE film SET genres = '["[[Screwball comedy]]", "[[Cinema]]"]' WHERE title = 'Nosferatu';
--! violates CHECK not_lost

-- A hand edit is reported and counted, and stands in the way of that row alone.
SELECT writefile(path, replace(readfile(path), 'kind: era', 'kind: genre'))
FROM genre WHERE name = 'Sound film';
SELECT operation, operation_metrics ->> 'violations' FROM describe_history('genre') LIMIT 1;
--> EXTERNAL_EDIT|2
SELECT link_name(path), code, name FROM check_table();
--> Screwball comedy|check|parent_by_level
--> Sound film|check|parent_by_level
UPDATE genre SET body = 'Fast talk.' WHERE name = 'Screwball comedy';
--! violates CHECK parent_by_level
UPDATE genre SET name = 'Film' WHERE name = 'Cinema';
UPDATE genre SET kind = 'era' WHERE name = 'Sound film';
SELECT * FROM check_table();
--. no rows
